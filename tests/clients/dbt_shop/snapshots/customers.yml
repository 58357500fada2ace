snapshots:
  - name: by_time
    relation: ref('customers')
    config: {unique_key: id, strategy: timestamp, updated_at: changed_at, hard_deletes: invalidate}
  - name: by_check
    relation: ref('customers')
    config: {unique_key: id, strategy: check, check_cols: all, hard_deletes: new_record}
