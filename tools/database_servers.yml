# The database servers of `./dev test databases`.
name: rowcall-databases
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql=18.6
  - mysql-server=9.6.0
  - mysql-client=9.6.0
