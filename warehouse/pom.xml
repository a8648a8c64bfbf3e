<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.joulebook</groupId>
    <artifactId>joulebook</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>joulebook-warehouse</artifactId>
  <description>The list of files, DuckDB views, and finding stale results</description>

  <dependencies>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-files</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-energy</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.pcollections</groupId>
      <artifactId>pcollections</artifactId>
      <version>4.0.2</version>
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
                  </excludes>
                  <includes>
                    <include>dev.joulebook:joulebook-model</include>
                    <include>dev.joulebook:joulebook-files</include>
                    <include>dev.joulebook:joulebook-energy:*:jar:test</include>
                    <include>dev.joulebook:joulebook-storage</include>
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
