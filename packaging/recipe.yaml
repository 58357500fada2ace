# `./dev package` builds this. It packs what the pinned environment has built, so the package holds what the tests ran.
package:
  name: rowcall
  version: 0.1.0

source:
  path: ../build/stage
  use_gitignore: false

build:
  # So that conda tells two builds of one version apart.
  string: ${{ env.get("ROWCALL_BUILD") }}
  script: cp -a bin lib share "$PREFIX"
  dynamic_linking:
    # The folders of the environment and of DuckDB give way to the prefix's.
    rpaths: [lib/, lib/mariadb/, lib/rowcall/]
    overlinking_behavior: ignore

requirements:
  # The versions are those of environment.yml, which a test checks.
  run:
    - __glibc >=2.34
    - libgcc >=15
    - libstdcxx >=15
    - libthrift >=0.22.0,<0.22.1  # PyArrow brings these two into environment.yml.
    - lz4-c >=1.10.0,<1.11
    - libsqlite =3.54.1
    - libutf8proc =2.11.3
    - libedit =3.1.20260512
    - yaml-cpp =0.8.0
    - fmt =12.2.0
    - xxhash =0.8.3
    - re2 =2025.11.05
    - icu =78.3
    - libabseil =20260107.1
    - zlib =1.3.2
    - libexpat =2.8.5
    - libzip =1.12.1
    - jemalloc =5.3.0
    - orc =2.3.0
    - openssl =3.6.5
    - tzdata =2026c
    - libpq =18.6
    - mariadb-connector-c =3.4.8
    - freetds =1.5.16
    - libcurl =8.23.0
    - python =3.12.15
    - pyspark =4.1.2
    - pyarrow =24.0.0
    - pandas =2.3.3
    - numpy =2.5.4
    - matplotlib-base =3.11.2
    - protobuf =6.33.5
    - grpcio =1.78.1
    - grpcio-status =1.78.1
    - googleapis-common-protos =1.75.5
    - zstandard =0.25.0
    - databricks-sdk =0.102.0
    - pip =26.2.1
    - setuptools =84.0.0
    - wheel =0.48.0
    - uv =0.12.21
    - bubblewrap =0.11.1
    - debugpy =1.8.22

about:
  summary: Runs Databricks jobs, notebooks and SQL on your own machine, once for each row of a table
  license: MIT
  license_file: share/doc/rowcall/LICENSE
