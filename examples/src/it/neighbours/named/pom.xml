<?xml version="1.0" encoding="UTF-8"?>
<!-- A named module that opens nothing, built with every warning as an error. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>demo</groupId>
    <artifactId>neighbours</artifactId>
    <version>1</version>
  </parent>
  <artifactId>named</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.pretile</groupId>
      <artifactId>pretile-runtime</artifactId>
      <version>@project.version@</version>
    </dependency>
    <dependency>
      <groupId>demo</groupId>
      <artifactId>files</artifactId>
      <version>1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all</arg>
            <arg>-Werror</arg>
          </compilerArgs>
          <annotationProcessorPaths>
            <path>
              <groupId>dev.pretile</groupId>
              <artifactId>pretile-processor</artifactId>
              <version>@project.version@</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
