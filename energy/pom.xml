<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.joulebook</groupId>
    <artifactId>joulebook</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>joulebook-energy</artifactId>
  <description>All per-run arithmetic, as plain functions</description>

  <dependencies>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-model</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>module-edges</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <excludes>
                    <exclude>dev.joulebook</exclude>
                    <exclude>org.apache.flink</exclude>
                    <exclude>org.apache.kafka</exclude>
                    <exclude>org.duckdb</exclude>
                  </excludes>
                  <includes>
                    <include>dev.joulebook:joulebook-model</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
