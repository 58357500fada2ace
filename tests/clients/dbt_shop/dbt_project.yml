name: shop
profile: shop
models:
  +persist_docs: {relation: true, columns: true}
seeds:
  +persist_docs: {relation: true, columns: true}
  shop:
    orders:
      +column_types: {amount: "decimal(10,2)"}
