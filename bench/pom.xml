<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds nothing: it names the jars of the ND4J peer. The harness picks the classifier by CPU. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>ndexec</groupId>
  <artifactId>ndexec-bench-peers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <nd4j.version>1.0.0-M2.1</nd4j.version>
    <platform>linux-x86_64</platform>
    <nd4j.classifier>${platform}</nd4j.classifier>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
      <classifier>${nd4j.classifier}</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>1.5.7</version>
      <classifier>${platform}</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>openblas</artifactId>
      <version>0.3.19-1.5.7</version>
      <classifier>${platform}</classifier>
    </dependency>
  </dependencies>
</project>
