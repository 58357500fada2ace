# The Java that `./dev test differential` runs Spark on.
name: rowcall-java
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=21.0.10
