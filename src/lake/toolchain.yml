# Builds this folder.
name: rowcall-rust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rust=1.96.0
