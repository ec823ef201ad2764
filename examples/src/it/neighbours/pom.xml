<?xml version="1.0" encoding="UTF-8"?>
<!-- Pretile among other tools: modules, Lombok, old libraries, shaded and nested jars. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId>
  <artifactId>neighbours</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>files</module>
    <module>named</module>
    <module>crowded</module>
    <module>application</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
