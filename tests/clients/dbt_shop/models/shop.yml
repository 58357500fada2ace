sources:
  - name: raw
    schema: "{{ target.schema }}"
    tables:
      - name: orders
        config:
          freshness: {error_after: {count: 1, period: day}}
seeds:
  - name: customers
    description: Those who order
    columns:
      - {name: id, description: The key, data_tests: [unique, not_null]}
  - name: orders
    config: {event_time: day}
    columns:
      - name: customer_id
        data_tests:
          - relationships: {arguments: {to: "ref('customers')", field: id}}
models:
  - name: named_orders
    description: Orders with their customer's name
    columns:
      - {name: name, description: The customer's name}
  - name: totals
    description: What each has spent
    columns:
      - {name: total, description: In euros, data_tests: [not_null]}
  - name: merged
    description: Every order that was ever seen
    columns:
      - {name: id, description: The order, data_tests: [unique]}
  - name: contracted
    columns:
      - {name: id, data_type: bigint, constraints: [{type: not_null}, {type: primary_key}, {type: check, expression: id > 0}]}
      - {name: name, data_type: string}
unit_tests:
  - name: totals_add_up
    model: totals
    given:
      - input: ref('named_orders')
        rows: [{name: a, amount: 1.5}, {name: a, amount: 2}]
    expect:
      rows: [{name: a, total: 3.5}]
