# What `./dev bench drivers` fetches rows with.
name: rowcall-drivers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pandas=2.3.3
  - pyarrow=24.0.0
  - pip
  - pip:
      - databricks-sql-connector==4.11.0
      - duckdb==1.5.6  # As in tools/duckdb.sh.
