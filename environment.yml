# Everything that Rowcall needs to build, run and be tested. `./dev` creates this environment.
name: rowcall
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - cxx-compiler=2.0.0
  - gxx=15.3.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  # Libraries
  - libsqlite=3.54.1
  - libarrow=24.0.0
  - libutf8proc=2.11.3
  - libedit=3.1.20260512
  - nlohmann_json=3.12.0
  - yaml-cpp=0.8.0
  - cli11=2.7.2
  - fmt=12.2.0
  - xxhash=0.8.3
  - re2=2025.11.05
  - icu=78.3
  - libabseil=20260107.1
  - libboost-headers=1.91.0
  - jemalloc=5.3.0
  - zlib=1.3.2
  - expat=2.8.5
  - libexpat=2.8.5
  - libzip=1.12.1
  - orc=2.3.0
  - openssl=3.6.5
  - cpp-httplib=0.43.2
  - tzdata=2026c
  # The web UI
  - nodejs=24.16.0
  # Notebooks
  - python=3.12.15
  - pyspark=4.1.2
  - pyarrow=24.0.0
  - pandas=2.3.3
  - numpy=2.5.4
  - matplotlib-base=3.11.2
  - protobuf=6.33.5
  - grpcio=1.78.1
  - grpcio-status=1.78.1
  - googleapis-common-protos=1.75.5
  - zstandard=0.25.0
  - pip=26.2.1
  - setuptools=84.0.0
  - wheel=0.48.0
  - uv=0.12.21
  # Tests and linters
  - gtest=1.17.0
  - gmock=1.17.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - jsonschema=4.26.0
  - pyyaml=6.0.3
  - databricks-sdk=0.102.0
  - clang-tools=22.1.0
  - clang-22=22.1.0  # Holds the built-in headers that clang-tidy needs.
  - ruff=0.16.9
  - mypy=1.20.0
  - shellcheck=0.11.0
