# The folders that stand for the two containers. The first run makes the second.
locations:
  "abfss://raw@bakery.dfs.core.windows.net": landing
  "abfss://bronze@bakery.dfs.core.windows.net": bronze
