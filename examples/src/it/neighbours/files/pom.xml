<?xml version="1.0" encoding="UTF-8"?>
<!-- A sibling project that holds a weights file. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>demo</groupId>
    <artifactId>neighbours</artifactId>
    <version>1</version>
  </parent>
  <artifactId>files</artifactId>
</project>
