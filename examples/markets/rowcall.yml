# With a key, `rowcall repair --refresh` sees a new currency as a change to its market's row.
jobs:
  markets_notebook:
    loops:
      each_market:
        key: [market]
  markets_query:
    loops:
      each_market:
        key: [market]
