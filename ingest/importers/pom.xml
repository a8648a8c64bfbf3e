<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.joulebook</groupId>
    <artifactId>joulebook</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>joulebook-importers</artifactId>
  <description>Turns other tools' results and power logs into events</description>

  <dependencies>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-formats</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-agent</artifactId>
    </dependency>
    <dependency>
      <groupId>ai.djl.huggingface</groupId>
      <artifactId>tokenizers</artifactId>
      <version>0.40.0</version>
      <exclusions>
        <!-- Only for unpacking downloaded models; Flink needs its own version. -->
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-compress</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.joulebook</groupId>
      <artifactId>joulebook-formats</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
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
                    <exclude>org.duckdb</exclude>
                  </excludes>
                  <includes>
                    <include>dev.joulebook:joulebook-model</include>
                    <include>dev.joulebook:joulebook-files</include>
                    <include>dev.joulebook:joulebook-client</include>
                    <include>dev.joulebook:joulebook-formats</include>
                    <include>dev.joulebook:joulebook-agent</include>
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
