<?xml version="1.0" encoding="UTF-8"?>
<!-- Changes files between builds. prebuild.groovy adds the README's set-up. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId>
  <artifactId>rebuild</artifactId>
  <version>1</version>
</project>
