# The S3 server of `./dev test stores`.
name: rowcall-minio
channels:
  - conda-forge
  - nodefaults
dependencies:
  - minio-server=2025.01.20.14.49.07
