# The tools that `./dev bench` runs beside Rowcall.
name: rowcall-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - luigi=3.8.0
  - parallel=20260922
