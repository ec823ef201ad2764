<?xml version="1.0" encoding="UTF-8"?>
<!-- The set-up and code are the README's; prebuild.groovy copies them in. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId>
  <artifactId>readme</artifactId>
  <version>1</version>
</project>
