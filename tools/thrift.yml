# Thrift's compiler, which `./dev` builds with. It must be of the version of the library that PyArrow brings.
name: rowcall-thrift
channels:
  - conda-forge
  - nodefaults
dependencies:
  - thrift-compiler=0.22.0
