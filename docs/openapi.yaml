openapi: 3.1.0
info:
  title: Rowcall's own routes, and those of Databricks that its web UI calls
  version: "1"
  description: >-
    The web UI's types are generated from this document. Fields may be added to any answer; none is ever changed or removed.
    Times are milliseconds since 1970. Numbers in rows keep every digit, so read them with a parser that does too.
    `x-access` is the least that a route needs: nothing (open), a read-only token (read) or a full one.
    The token's principal also needs permission, or the answer is 403.
servers:
  - url: /api/rowcall/1
security:
  - token: []
paths:
  /health:
    get:
      summary: Whether the server can work
      x-access: open
      security: []
      responses:
        "200":
          description: It can.
          content:
            application/json:
              schema: { type: object, required: [status], properties: { status: { const: ok } } }
        default: &error { $ref: "#/components/responses/Error" }
  /metrics:
    get:
      summary: Counts for Prometheus
      x-access: read
      responses:
        "200": { description: The text format., content: { text/plain: {} } }
        default: *error
  /routes:
    get:
      summary: Every route that this server has, Databricks' too
      x-access: read
      responses:
        "200":
          description: The routes.
          content:
            application/json:
              schema:
                type: object
                required: [routes]
                properties:
                  routes:
                    type: array
                    items:
                      type: object
                      required: [method, path, access]
                      properties: { method: &text { type: string }, path: *text, access: { enum: [open, read, full] } }
        default: *error
  /session:
    get:
      summary: What the token or cookie grants
      x-access: read
      responses: &session
        "200":
          description: The caller.
          content:
            application/json:
              schema:
                type: object
                required: [user_name, read_only, is_admin]
                properties: { user_name: *text, read_only: &flag { type: boolean }, is_admin: *flag }
        default: *error
    post:
      summary: Trade the token for a cookie that lasts 30 days, or until the token is revoked
      x-access: read
      responses: *session
    delete:
      summary: End the cookie's session
      x-access: read
      responses:
        "200": { description: It has ended., content: { application/json: { schema: { type: object } } } }
        default: *error
  /sign-in:
    get:
      summary: Whether browsers can sign in through an OpenID Connect provider
      x-access: open
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema: { type: object, required: [has_provider], properties: { has_provider: *flag } }
        default: *error
  /sign-in/start:
    get:
      summary: Send a browser to the provider
      x-access: open
      responses: &redirect
        "303": { description: "The next page, which after a failure is `/?sign_in=failed` or `/?sign_in=unknown`." }
        default: *error
  /sign-in/finish:
    get:
      summary: Where the provider sends it back, for a cookie that lasts 12 hours
      x-access: open
      parameters:
        - { name: state, in: query, schema: *text }
        - { name: code, in: query, schema: *text }
      responses: *redirect
  /runs/{run_id}/progress:
    get:
      summary: A run's live progress
      x-access: read
      parameters:
        - &run { name: run_id, in: path, required: true, schema: &whole { type: integer } }
        - name: wait_ms
          in: query
          description: Answer when the run ends or after this long, whichever is first.
          schema: { type: integer, maximum: 50000, default: 0 }
      responses:
        "200":
          description: Each task's state, with a loop's counts, rate and time left.
          content:
            application/json:
              schema:
                type: object
                required: [run_id, state, ended, tasks]
                properties:
                  run_id: *whole
                  state: *text
                  ended: *flag
                  tasks:
                    type: array
                    items:
                      type: object
                      required: [task_key, state]
                      properties:
                        task_key: *text
                        state: *text
                        loop:
                          type: object
                          required: [total, running, waiting_to_retry, succeeded, failed, per_second, remaining_ms]
                          properties:
                            total: *whole
                            running: *whole
                            waiting_to_retry: *whole
                            succeeded: *whole
                            failed: *whole
                            per_second: { type: number }
                            remaining_ms: &maybe_whole { type: [integer, "null"] }
        default: *error
  /runs/{run_id}/tasks/{task_key}/iterations:
    get:
      summary: A page of a loop's iterations, those that have not started too
      x-access: read
      parameters:
        - *run
        - &task { name: task_key, in: path, required: true, schema: *text }
        - &state
          name: state
          in: query
          schema: { type: array, items: { $ref: "#/components/schemas/IterationState" } }
        - &where
          name: where
          in: query
          description: COLUMN=VALUE or COLUMN!=VALUE.
          schema: &texts { type: array, items: *text }
        - &search { name: search, in: query, description: Text in the row's values or the error, schema: *text }
        - &error_kind { name: error_kind, in: query, description: Only the failed rows of this group of errors, schema: *text }
        - &sort
          name: sort
          in: query
          description: state, start_time, duration, attempts or input.COLUMN. Input order by default.
          schema: *text
        - &descending { name: descending, in: query, schema: *flag }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - &offset { name: offset, in: query, schema: *whole }
        - &page_token { name: page_token, in: query, schema: *text }
      responses:
        "200":
          description: The page, and how many match in all.
          content:
            application/json:
              schema:
                type: object
                required: [iterations, total, has_more]
                properties:
                  iterations: { type: array, items: { $ref: "#/components/schemas/Iteration" } }
                  total: *whole
                  has_more: *flag
                  next_page_token: *text
                  prev_page_token: *text
        default: *error
  /runs/{run_id}/tasks/{task_key}/iterations.csv:
    get:
      summary: Every iteration that matches, with its row's values in the last columns
      x-access: read
      parameters: [*run, *task, *state, *where, *search, *error_kind, *sort, *descending]
      responses: &csv
        "200":
          description: >-
            UTF-8 with a byte-order mark. NULL is an empty field, and empty text is "". Text that a spreadsheet would
            take for a formula gets a leading apostrophe.
          content: { text/csv: {} }
        default: *error
  /runs/{run_id}/tasks/{task_key}/neighbours:
    get:
      summary: The iterations before and after one, among those that match
      x-access: read
      parameters:
        - *run
        - *task
        - { name: iteration, in: query, required: true, schema: *whole }
        - *state
        - *where
        - *search
        - *error_kind
        - *sort
        - *descending
      responses:
        "200":
          description: Their indexes.
          content:
            application/json:
              schema:
                type: object
                required: [previous, next]
                properties: { previous: *maybe_whole, next: *maybe_whole }
        default: *error
  /runs/{run_id}/tasks/{task_key}/timeline:
    get:
      summary: How many of a loop's attempts ran at each moment, and which took longest
      x-access: read
      parameters:
        - *run
        - *task
        - { name: repair, in: query, description: 0 is the run itself. By default the first of `repairs`., schema: *whole }
      responses:
        "200":
          description: Up to 120 slices of `slice_ms` each from `start_time`, and the 25 slowest attempts.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Timeline"
                  - type: object
                    description: Nothing has run in that repair.
                    required: [repairs, attempts]
                    properties: { repairs: { type: array, items: *whole }, attempts: { const: 0 } }
        default: *error
  /runs/{run_id}/tasks/{task_key}/errors:
    get:
      summary: A loop's errors by kind, with their counts, the commonest first
      x-access: read
      parameters:
        - *run
        - *task
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 20 } }
      responses:
        "200":
          description: The groups.
          content:
            application/json:
              schema:
                type: object
                required: [errors]
                properties:
                  errors:
                    type: array
                    items:
                      type: object
                      required: [kind, error, count, first_index]
                      properties:
                        kind: *text
                        error: { type: string, description: "Where the rows' messages differ, it has … for their values." }
                        count: *whole
                        first_index: *whole
        default: *error
  /runs/{run_id}/tasks/{task_key}/attempts:
    get:
      summary: The attempts of a task or an iteration, and one of them with its output
      x-access: read
      parameters:
        - *run
        - *task
        - { name: iteration, in: query, schema: *whole }
        - { name: attempt, in: query, description: From 0. The latest by default., schema: *whole }
        - name: rows_as_texts
          in: query
          description: Give each row of a cell's table as an array of strings and nulls.
          schema: *flag
        - name: places_in_cells
          in: query
          description: In a notebook's errors, write "Cell 2, line 3" for a line of its file.
          schema: *flag
      responses:
        "200":
          description: >-
            `attempt` is what `rowcall logs --json` prints, or null if there has been none. One that is running has its
            output so far.
          content:
            application/json:
              schema:
                type: object
                required: [iteration, attempts, attempt]
                properties:
                  iteration: { oneOf: [{ type: "null" }, { $ref: "#/components/schemas/Iteration" }] }
                  attempts:
                    type: array
                    items:
                      type: object
                      required: [attempt_number, state, repair]
                      properties: { attempt_number: *whole, state: *text, repair: *whole }
                  attempt: { oneOf: [{ type: "null" }, { $ref: "#/components/schemas/Attempt" }] }
        default: *error
  /runs/{run_id}/repair:
    post:
      summary: Repair chosen tasks or iterations, or show what that would rerun
      description: >-
        The fields are the flags of `rowcall repair`. With none, everything that did not succeed. `refresh` with
        `iterations` or `where` gives new values to those rows alone.
      x-access: full
      parameters: [*run]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                tasks: *texts
                iterations: { type: array, minItems: 1, items: *whole }
                where: *texts
                failed: *flag
                refresh: *flag
                dry_run: *flag
                concurrency: *whole
                job_parameters: &text_map { type: object, additionalProperties: *text }
      responses:
        "200":
          description: A dry run has `tasks`. Otherwise `repair_id`, which is null if there was nothing to repair.
          content:
            application/json:
              schema:
                type: object
                required: [run_id, dry_run]
                properties:
                  run_id: *whole
                  dry_run: *flag
                  repair_id: *maybe_whole
                  tasks: { type: array, items: { $ref: "#/components/schemas/TaskPreview" } }
        default: *error
  /runs/{run_id}/undo:
    post:
      summary: Take back the rows that a run wrote to managed tables, or show what that would change
      description: The fields are the flags of `rowcall undo`. If a table has an obstacle, only a dry run succeeds.
      x-access: full
      parameters: [*run]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: { task: *text, iteration: *whole, dry_run: *flag }
      responses:
        "200":
          description: The tables, as they were found beforehand.
          content:
            application/json:
              schema:
                type: object
                required: [run_id, dry_run, tables]
                properties:
                  run_id: *whole
                  dry_run: *flag
                  tables:
                    type: array
                    items:
                      type: object
                      required: [table, writes, rows_to_remove, rows_to_restore, obstacle]
                      properties:
                        table: *text
                        writes: *whole
                        rows_to_remove: *maybe_whole
                        rows_to_restore: *maybe_whole
                        obstacle: { type: [string, "null"] }
        default: *error
  /runs/{run_id}/resume:
    post:
      summary: Take up an interrupted run, even one that a later run has overtaken
      x-access: full
      parameters: [*run]
      responses:
        "200":
          description: It is going.
          content:
            application/json:
              schema: { type: object }
        default: *error
  /jobs/{job_id}/history:
    get:
      summary: One row across a job's runs
      x-access: read
      parameters:
        - &job { name: job_id, in: path, required: true, schema: *whole }
        - *where
        - { name: task, in: query, schema: *texts }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 100 } }
      responses:
        "200":
          description: The newest run's entries first. The figures count every entry.
          content:
            application/json:
              schema:
                type: object
                required: [count, successes, last_success, median_duration_ms, entries]
                properties:
                  count: *whole
                  successes: *whole
                  median_duration_ms: *maybe_whole
                  last_success: { oneOf: [{ type: "null" }, { $ref: "#/components/schemas/HistoryEntry" }] }
                  entries: { type: array, items: { $ref: "#/components/schemas/HistoryEntry" } }
        default: *error
  /jobs/{job_id}/grid:
    get:
      summary: A page of a loop's rows, each with its result in each of the job's latest runs
      x-access: read
      parameters:
        - *job
        - { name: task, in: query, description: The first loop by default., schema: *text }
        - name: key
          in: query
          description: The columns that identify a row. By default the loop's own key, or else all.
          schema: *texts
        - { name: search, in: query, description: Text in the row's values, schema: *text }
        - { name: failed, in: query, description: Only rows that failed in one of the runs., schema: *flag }
        - { name: runs, in: query, schema: { type: integer, minimum: 1, maximum: 50, default: 15 } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - *offset
      responses:
        "200":
          description: The newest run and its rows come first. A cell is null if its run lacked the row.
          content:
            application/json:
              schema:
                type: object
                required: [task_key, task_keys, key, runs, rows, has_more]
                properties:
                  task_key: *text
                  task_keys: *texts
                  key: *texts
                  runs: &runs { type: array, items: { $ref: "#/components/schemas/RunSummary" } }
                  has_more: *flag
                  rows:
                    type: array
                    items:
                      type: object
                      required: [input, cells, last_success]
                      properties:
                        last_success:
                          description: Looked for in the latest 200 runs, and in no more than 200,000 of their iterations.
                          type: [object, "null"]
                          required: [run_id, index, end_time]
                          properties: { run_id: *whole, index: *whole, end_time: *whole }
                        input: &input { description: The row. }
                        cells:
                          type: array
                          items:
                            type: [object, "null"]
                            required: [index, state]
                            properties: { index: *whole, state: *text }
        default: *error
  /runs:
    get:
      summary: A page of runs by state, the newest first
      x-access: read
      parameters:
        - { name: job_id, in: query, schema: *whole }
        - name: state
          in: query
          schema: { enum: [ANY, QUEUED, RUNNING, SUCCESS, SUCCESS_WITH_FAILURES, FAILED, TIMEDOUT, CANCELED] }
        - { name: start_time_from, in: query, schema: *whole }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 25 } }
        - *offset
        - *page_token
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema:
                type: object
                required: [runs, has_more]
                properties: { runs: *runs, has_more: *flag, next_page_token: *text, prev_page_token: *text }
        default: *error
  /recent-runs:
    get:
      summary: The latest 8 runs of each of several jobs
      x-access: read
      parameters:
        - { name: job_id, in: query, schema: { type: array, maxItems: 100, items: *whole } }
      responses:
        "200":
          description: Job by job, the newest first.
          content: { application/json: { schema: { type: object, required: [runs], properties: { runs: *runs } } } }
        default: *error
  /validate:
    post:
      summary: Check a job's settings without saving them
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [settings]
              properties:
                settings: { type: object }
                edit_of: &edit_of { type: integer, description: The saved job whose folder and rowcall.yml apply. }
                job_parameters: *text_map
                strict: *flag
      responses:
        "200":
          description: Every problem. For one in the settings, `file` is its field, such as tasks[1].sql_task.
          content:
            application/json:
              schema:
                type: object
                required: [valid, problems]
                properties:
                  valid: *flag
                  problems: &problems { type: array, items: { $ref: "#/components/schemas/Problem" } }
        default: *error
  /plan:
    post:
      summary: Run only read-only lookups, and resolve each iteration's parameters
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              description: Either `job_id` or `settings`.
              properties:
                job_id: *whole
                settings: { type: object }
                edit_of: *edit_of
                job_parameters: *text_map
                only: *texts
                limit: { type: integer, default: 1000 }
      responses:
        "200":
          description: What `rowcall plan --json` prints.
          content:
            application/json:
              schema:
                type: object
                required: [job_id, name, diagnostics, tasks]
                properties:
                  job_id: *whole
                  name: *text
                  diagnostics: *problems
                  tasks: { type: array, items: { $ref: "#/components/schemas/PlannedTask" } }
        default: *error
  /notebooks/run:
    post:
      summary: Run a notebook alone, as a submitted run with the one task `notebook`
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [path]
              properties:
                path: *text
                parameters: *text_map
                idempotency_token: *text
                version: &version { type: string, description: "If the saved notebook is not of this version, the answer is 409." }
      responses:
        "200":
          description: It has started.
          content:
            application/json:
              schema: { type: object, required: [run_id], properties: { run_id: *whole, number_in_job: *whole } }
        default: *error
  /notebooks:
    get:
      summary: A notebook of the workspace as cells
      x-access: read
      parameters:
        - { name: path, in: query, required: true, schema: *text }
      responses: &notebook
        "200":
          description: Empty cells are left out.
          content:
            application/json:
              schema:
                type: object
                required: [language, format, cells, version]
                properties:
                  version: *text
                  language: &language { enum: [PYTHON, SQL, SCALA, R] }
                  format: { enum: [SOURCE, JUPYTER] }
                  cells: { type: array, items: { $ref: "#/components/schemas/Cell" } }
        default: *error
    post:
      summary: Save cells as a notebook in Databricks' source format
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [path]
              properties:
                path: *text
                language: *language
                cells: &cells
                  type: array
                  items: { type: object, required: [text], properties: { title: *text, text: *text } }
                overwrite: *flag
                version: *version
      responses: *notebook
  /notebooks/sessions:
    post:
      summary: Start a session, in which a saved notebook's cells run one at a time and keep their state
      description: It is the caller's alone, and ends after 30 minutes without a request, or with the server.
      x-access: full
      requestBody:
        content: { application/json: { schema: { type: object, required: [path], properties: { path: *text } } } }
      responses:
        "200":
          description: It is ready.
          content: { application/json: { schema: { type: object, required: [session_id], properties: { session_id: *text } } } }
        default: *error
  /notebooks/sessions/{id}:
    delete:
      summary: End a session, and the cell that it is running
      x-access: full
      parameters: [&cell_session { name: id, in: path, required: true, schema: *text }]
      responses: &done
        "200": { description: It is done., content: { application/json: { schema: { type: object } } } }
        default: *error
  /notebooks/sessions/{id}/cell:
    post:
      summary: Start a cell, which need not be saved
      description: The answer is 409 while another runs, and 404 once the session has ended.
      x-access: full
      parameters: [*cell_session]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [text, number]
              properties: { text: *text, number: { type: integer, description: Its place in the notebook }, parameters: *text_map }
      responses: *done
    get:
      summary: The latest cell, with its output so far
      x-access: full
      parameters:
        - *cell_session
        - { name: wait_ms, in: query, description: Answer when it ends or after this long., schema: { type: integer, maximum: 50000 } }
      responses:
        "200":
          description: The rows of its tables are arrays of strings and nulls.
          content:
            application/json:
              schema:
                type: object
                required: [running, cell, result, truncated, warnings]
                properties:
                  running: *flag
                  cell: { $ref: "#/components/schemas/CellOutput" }
                  error_place: { $ref: "#/components/schemas/CellPlace" }
                  result: { type: [string, "null"], description: What it gave to dbutils.notebook.exit. }
                  truncated: *flag
                  warnings: *texts
        default: *error
  /workspace/move:
    post:
      summary: Rename or move a notebook, a file, or a folder with its permissions
      description: It replaces nothing. Jobs that name the old path are not changed.
      x-access: full
      requestBody:
        content: { application/json: { schema: { type: object, required: [path, to], properties: { path: *text, to: *text } } } }
      responses: *done
  /notebooks/widgets:
    post:
      summary: The widgets that cells read or declare
      x-access: full
      requestBody:
        content: { application/json: { schema: { type: object, properties: { language: *language, cells: *cells } } } }
      responses:
        "200":
          description: As far as the code's tokens show.
          content:
            application/json:
              schema:
                type: object
                required: [widgets]
                properties:
                  widgets:
                    type: array
                    items:
                      type: object
                      required: [name, has_default]
                      properties: { name: *text, has_default: *flag, default: { type: string, description: If it is plain text. } }
        default: *error
  /sql/markers:
    post:
      summary: The `:name` markers of a SQL text
      x-access: full
      requestBody:
        content: { application/json: { schema: { type: object, required: [text], properties: { text: *text } } } }
      responses:
        "200":
          description: Each name once, in order.
          content: { application/json: { schema: { type: object, required: [names], properties: { names: *texts } } } }
        default: *error
  /catalog:
    get:
      summary: Every catalog, with its schemas, tables and columns
      description: A cluster's tables have no columns here. Ask for each table to get them.
      x-access: read
      parameters:
        - &warehouse
          name: warehouse_id
          in: query
          description: A warehouse of rowcall.yml. By default, and for any other id, the embedded one
          schema: *text
      responses:
        "200":
          description: The tree.
          content:
            application/json:
              schema:
                type: object
                required: [catalogs]
                properties:
                  catalogs:
                    type: array
                    items:
                      type: object
                      required: [name, schemas]
                      properties:
                        name: *text
                        schemas:
                          type: array
                          items:
                            type: object
                            required: [name, tables]
                            properties:
                              name: *text
                              tables: { type: array, items: { $ref: "#/components/schemas/Table" } }
        default: *error
  /tables/{name}:
    get:
      summary: A table's columns
      x-access: read
      parameters:
        - &table { name: name, in: path, required: true, description: CATALOG.SCHEMA.TABLE, schema: *text }
        - *warehouse
      responses:
        "200":
          description: The table.
          content: { application/json: { schema: { $ref: "#/components/schemas/Table" } } }
        default: *error
  /tables/{name}/rows:
    get:
      summary: A table's first rows, each value cast to text
      x-access: full
      parameters:
        - *table
        - *warehouse
        - { name: search, in: query, description: Text in the row's values; not on a cluster, schema: *text }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 500 } }
      responses:
        "200":
          description: The table and its rows.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Table"
                  - type: object
                    required: [rows, truncated]
                    properties:
                      rows: { type: array, items: &row { $ref: "#/components/schemas/Row" } }
                      truncated: *flag
        default: *error
    post:
      summary: Add a row (`after`), delete one (`before`) or change one (both)
      description: >-
        A row is known by all of its values, as GET gave them. If no row reads as `before` any more, the answer is 409
        and nothing is written. Of equal rows, one is changed or deleted. A row that would get an equal, or would be all
        NULL, is a 400. In a new row, null takes the column's default.
      x-access: full
      parameters: [*table]
      requestBody:
        content: { application/json: { schema: { type: object, properties: { before: *row, after: *row } } } }
      responses:
        "200": { description: It is written., content: { application/json: { schema: { type: object } } } }
        default: *error
  /export/yaml:
    post:
      summary: A job's settings as a file for a bundle
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { type: object, required: [settings], properties: { settings: { type: object } } }
      responses:
        "200":
          description: The file, and the job's key in it.
          content:
            application/json:
              schema: { type: object, required: [key, yaml], properties: { key: *text, yaml: *text } }
        default: *error
  /export/csv:
    post:
      summary: Rows as a file for a spreadsheet
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { columns: *texts, rows: { type: array, items: *row } } }
      responses: *csv
  /examples:
    post:
      summary: Put the markets and segments examples into the home
      description: If one of their tables, notebooks or queries exists, the answer is 409 and nothing changes.
      x-access: full
      responses:
        "200":
          description: Their jobs.
          content:
            application/json:
              schema: { type: object, required: [job_ids], properties: { job_ids: { type: array, items: *whole } } }
        default: *error
  /tokens:
    post:
      summary: Make a token for any user or service principal; for administrators
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [user_name]
              properties:
                user_name: *text
                comment: *text
                lifetime_seconds: { type: integer, description: By default it has no end. }
                read_only: *flag
      responses: &new_token
        "200":
          description: The token, which cannot be had again.
          content:
            application/json:
              schema:
                type: object
                required: [token_value, token_info]
                properties: { token_value: *text, token_info: { $ref: "#/components/schemas/TokenInfo" } }
        default: *error
  # Databricks' routes that the web UI calls, with the fields that it uses. Databricks' reference has the others.
  /2.2/jobs/list:
    get:
      summary: A page of the jobs
      servers: &databricks [{ url: /api }]
      x-access: read
      parameters:
        - { name: limit, in: query, schema: *whole }
        - *page_token
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema:
                type: object
                required: [has_more]
                properties:
                  jobs: { type: array, items: { $ref: "#/components/schemas/Job" } }
                  has_more: *flag
                  next_page_token: *text
        default: *error
  /2.2/jobs/get:
    get:
      summary: A job
      servers: *databricks
      x-access: read
      parameters:
        - { name: job_id, in: query, required: true, schema: *whole }
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Job" }
        default: *error
  /2.2/jobs/create:
    post:
      summary: Save a new job
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Settings" }
      responses:
        "200":
          description: It is saved.
          content:
            application/json:
              schema: &job_id { type: object, required: [job_id], properties: { job_id: *whole } }
        default: *error
  /2.2/jobs/reset:
    post:
      summary: Replace a job's settings
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [job_id, new_settings]
              properties:
                job_id: *whole
                new_settings: { $ref: "#/components/schemas/Settings" }
      responses: *done
  /2.2/jobs/delete:
    post:
      summary: Delete a job
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: *job_id
      responses: *done
  /2.2/jobs/run-now:
    post:
      summary: Start a run
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [job_id]
              properties:
                job_id: *whole
                job_parameters: *text_map
      responses:
        "200":
          description: It has started, or is queued.
          content:
            application/json:
              schema: &run_id { type: object, required: [run_id], properties: { run_id: *whole } }
        default: *error
  /2.2/jobs/runs/get:
    get:
      summary: A run with its tasks
      servers: *databricks
      x-access: read
      parameters:
        - { name: run_id, in: query, required: true, schema: *whole }
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: *error
  /2.2/jobs/runs/cancel:
    post:
      summary: Cancel a run
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: *run_id
      responses: *done
  /2.0/sql/queries:
    get:
      summary: A page of the saved queries
      servers: *databricks
      x-access: read
      parameters:
        - { name: page_size, in: query, schema: *whole }
        - *page_token
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  results: { type: array, items: { $ref: "#/components/schemas/SavedQuery" } }
                  next_page_token: *text
        default: *error
    post:
      summary: Save a new query
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [query]
              properties:
                query: &query_fields
                  type: object
                  properties: { display_name: *text, query_text: *text, catalog: *text, schema: *text, parent_path: *text }
                auto_resolve_display_name: *flag
      responses: &query
        "200":
          description: The query as it is saved.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SavedQuery" }
        default: *error
  /2.0/sql/queries/{id}:
    get:
      summary: A saved query
      servers: *databricks
      x-access: read
      parameters:
        - &id { name: id, in: path, required: true, schema: *text }
      responses: *query
    patch:
      summary: Change the fields of a query that `update_mask` lists
      servers: *databricks
      x-access: full
      parameters:
        - *id
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [update_mask]
              properties:
                query: *query_fields
                update_mask: *text
                auto_resolve_display_name: *flag
      responses: *query
    delete:
      summary: Move a query to the trash
      servers: *databricks
      x-access: full
      parameters:
        - *id
      responses: *done
  /2.0/sql/statements:
    post:
      summary: Start a statement
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [statement, warehouse_id]
              properties:
                statement: *text
                warehouse_id: *text
                catalog: *text
                schema: *text
                parameters:
                  type: array
                  items: { type: object, required: [name], properties: { name: *text, value: *text } }
                row_limit: *whole
                byte_limit: *whole
                wait_timeout: *text
      responses: &statement
        "200":
          description: Its state, and once it has succeeded the first chunk of its rows.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Statement" }
        default: *error
  /2.0/sql/statements/{id}:
    get:
      summary: A statement's state
      servers: *databricks
      x-access: full
      parameters:
        - *id
        - { name: wait_ms, in: query, description: Rowcall's own. Wait this long for its end., schema: *whole }
      responses: *statement
  /2.0/sql/statements/{id}/result/chunks/{index}:
    get:
      summary: A further chunk of a statement's rows
      servers: *databricks
      x-access: full
      parameters:
        - *id
        - { name: index, in: path, required: true, schema: *whole }
      responses:
        "200":
          description: The chunk.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Chunk" }
        default: *error
  /2.0/sql/statements/{id}/cancel:
    post:
      summary: Stop a statement
      servers: *databricks
      x-access: full
      parameters:
        - *id
      responses: *done
  /2.0/sql/warehouses:
    get:
      summary: The embedded warehouse and the clusters
      servers: *databricks
      x-access: read
      responses:
        "200":
          description: Only a cluster has an address.
          content:
            application/json:
              schema:
                type: object
                required: [warehouses]
                properties:
                  warehouses:
                    type: array
                    items: { type: object, required: [id, name], properties: { id: *text, name: *text, address: *text } }
        default: *error
  /2.0/workspace/list:
    get:
      summary: What a folder of the workspace holds
      servers: *databricks
      x-access: read
      parameters:
        - { name: path, in: query, required: true, schema: *text }
      responses:
        "200":
          description: Its notebooks, files and folders.
          content:
            application/json:
              schema:
                type: object
                properties:
                  objects: { type: array, items: { $ref: "#/components/schemas/WorkspaceObject" } }
        default: *error
  /2.0/workspace/delete:
    post:
      summary: Delete a notebook or a file
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { type: object, required: [path], properties: { path: *text } }
      responses: *done
  /2.0/preview/scim/v2/Users:
    get:
      summary: A page of the users
      servers: *databricks
      x-access: read
      parameters: &scim_page
        - { name: filter, in: query, description: 'Such as userName sw "a" and active eq true', schema: *text }
        - { name: startIndex, in: query, description: From 1., schema: *whole }
        - { name: count, in: query, description: 10000 by default., schema: *whole }
      responses: &principals
        "200":
          description: The page.
          content:
            application/json:
              schema:
                type: object
                required: [Resources, totalResults]
                properties:
                  Resources: { type: array, items: { $ref: "#/components/schemas/Principal" } }
                  totalResults: *whole
        default: *error
    post:
      summary: Add a user
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewPrincipal" }
      responses: &principal
        "200":
          description: The principal.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Principal" }
        default: *error
  /2.0/preview/scim/v2/Users/{id}:
    get:
      summary: A user
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: *principal
    patch:
      summary: Change a user
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/PrincipalPatch" }
      responses: *principal
    delete:
      summary: Delete a user
      servers: *databricks
      x-access: full
      parameters: [*id]
      responses: *done
  /2.0/preview/scim/v2/Groups:
    get:
      summary: A page of the groups
      servers: *databricks
      x-access: read
      parameters: *scim_page
      responses: *principals
    post:
      summary: Add a group
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewPrincipal" }
      responses: *principal
  /2.0/preview/scim/v2/Groups/{id}:
    get:
      summary: A group
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: *principal
    patch:
      summary: Change a group
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/PrincipalPatch" }
      responses: *principal
    delete:
      summary: Delete a group
      servers: *databricks
      x-access: full
      parameters: [*id]
      responses: *done
  /2.0/preview/scim/v2/ServicePrincipals:
    get:
      summary: A page of the service principals
      servers: *databricks
      x-access: read
      parameters: *scim_page
      responses: *principals
    post:
      summary: Add a service principal
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewPrincipal" }
      responses: *principal
  /2.0/preview/scim/v2/ServicePrincipals/{id}:
    get:
      summary: A service principal
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: *principal
    patch:
      summary: Change a service principal
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/PrincipalPatch" }
      responses: *principal
    delete:
      summary: Delete a service principal
      servers: *databricks
      x-access: full
      parameters: [*id]
      responses: *done
  /2.0/permissions/jobs/{id}:
    get:
      summary: The permissions of a job
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: &permissions
        "200":
          description: Those set on the object, and those that it inherits.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Permissions" }
        default: *error
    put:
      summary: Replace those that are set on it
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccessList" }
      responses: *permissions
    patch:
      summary: Add or change some
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccessList" }
      responses: *permissions
  /2.0/permissions/jobs/{id}/permissionLevels:
    get:
      summary: The levels that it can have
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: &levels
        "200":
          description: From the lowest.
          content:
            application/json:
              schema:
                type: object
                required: [permission_levels]
                properties:
                  permission_levels:
                    type: array
                    items: { type: object, required: [permission_level], properties: { permission_level: *text } }
        default: *error
  /2.0/permissions/directories/{id}:
    get:
      summary: The permissions of a folder, by its `object_id`
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: *permissions
    put:
      summary: Replace those that are set on it
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccessList" }
      responses: *permissions
    patch:
      summary: Add or change some
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccessList" }
      responses: *permissions
  /2.0/permissions/directories/{id}/permissionLevels:
    get:
      summary: The levels that it can have
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: *levels
  /2.0/permissions/queries/{id}:
    get:
      summary: The permissions of a saved query
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: *permissions
    put:
      summary: Replace those that are set on it
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccessList" }
      responses: *permissions
    patch:
      summary: Add or change some
      servers: *databricks
      x-access: full
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccessList" }
      responses: *permissions
  /2.0/permissions/queries/{id}/permissionLevels:
    get:
      summary: The levels that it can have
      servers: *databricks
      x-access: read
      parameters: [*id]
      responses: *levels
  /2.0/token/create:
    post:
      summary: Make a token for the caller
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { comment: *text, lifetime_seconds: *whole } }
      responses: *new_token
  /2.0/token/list:
    get:
      summary: The caller's tokens
      servers: *databricks
      x-access: read
      responses: &tokens
        "200":
          description: Without their values.
          content:
            application/json:
              schema:
                type: object
                required: [token_infos]
                properties: { token_infos: { type: array, items: { $ref: "#/components/schemas/TokenInfo" } } }
        default: *error
  /2.0/token/delete:
    post:
      summary: Revoke a token of the caller's
      servers: *databricks
      x-access: full
      requestBody:
        content:
          application/json:
            schema: { type: object, required: [token_id], properties: { token_id: *text } }
      responses: *done
  /2.0/token-management/tokens:
    get:
      summary: Everyone's tokens; for administrators
      servers: *databricks
      x-access: read
      parameters:
        - { name: created_by_id, in: query, schema: *whole }
        - { name: created_by_username, in: query, schema: *text }
      responses: *tokens
  /2.0/token-management/tokens/{id}:
    delete:
      summary: Revoke anyone's token; for administrators
      servers: *databricks
      x-access: full
      parameters: [*id]
      responses: *done
  /2.1/unity-catalog/permissions/{type}/{name}:
    get:
      summary: The grants on a securable itself
      servers: *databricks
      x-access: read
      parameters: &securable
        - name: type
          in: path
          required: true
          schema: { enum: [metastore, catalog, schema, table, volume, function, connection] }
        - { name: name, in: path, required: true, description: Its full name., schema: *text }
      responses: &grants
        "200":
          description: One who does not manage it sees only their own.
          content:
            application/json:
              schema:
                type: object
                required: [privilege_assignments]
                properties:
                  privilege_assignments:
                    type: array
                    items: { type: object, required: [principal, privileges], properties: { principal: *text, privileges: *texts } }
        default: *error
    patch:
      summary: Revoke, then grant. A privilege is written as USE_SCHEMA
      servers: *databricks
      x-access: full
      parameters: *securable
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [changes]
              properties:
                changes:
                  type: array
                  items: { type: object, required: [principal], properties: { principal: *text, add: *texts, remove: *texts } }
      responses: *grants
  /2.1/unity-catalog/effective-permissions/{type}/{name}:
    get:
      summary: The grants on a securable, with those that it inherits
      servers: *databricks
      x-access: read
      parameters: *securable
      responses:
        "200":
          description: By principal.
          content:
            application/json:
              schema:
                type: object
                required: [privilege_assignments]
                properties:
                  privilege_assignments:
                    type: array
                    items:
                      type: object
                      required: [principal, privileges]
                      properties:
                        principal: *text
                        privileges:
                          type: array
                          items:
                            type: object
                            required: [privilege]
                            properties: { privilege: *text, inherited_from_type: *text, inherited_from_name: *text }
        default: *error
  /2.0/workspace/get-status:
    get:
      summary: A notebook, file or folder
      servers: *databricks
      x-access: read
      parameters:
        - { name: path, in: query, required: true, schema: *text }
      responses:
        "200":
          description: The object.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/WorkspaceObject" }
        default: *error
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  responses:
    Error:
      description: Databricks' shape, with Rowcall's own diagnostics.
      content:
        application/json:
          schema:
            type: object
            required: [error_code, message, problems]
            properties: { error_code: *text, message: *text, problems: *problems }
  schemas:
    IterationState:
      enum: [PENDING, RUNNING, WAITING_FOR_RETRY, SUCCESS, FAILED, TIMEDOUT, CANCELED, EXCLUDED]
    Iteration:
      type: object
      required: [index, input, state, attempts, start_time, end_time, error]
      properties:
        index: *whole
        input: *input
        state: { $ref: "#/components/schemas/IterationState" }
        attempts: *whole
        start_time: *maybe_whole
        end_time: *maybe_whole
        error: &maybe_text { type: [string, "null"] }
        run_id: { type: integer, description: Of the latest attempt in the Jobs API. }
        child_run_id: *whole
    Timeline:
      type: object
      required: [repairs, repair, attempts, start_time, slice_ms, median_ms, p95_ms, slices, slowest]
      properties:
        repairs: { type: array, items: *whole, description: Those that ran anything in this loop. }
        repair: *whole
        attempts: *whole
        start_time: *whole
        slice_ms: *whole
        median_ms: *whole
        p95_ms: *whole
        slices:
          type: array
          items: { type: object, required: [busy_ms, failed], properties: { busy_ms: *whole, failed: *whole } }
        slowest:
          type: array
          items:
            type: object
            required: [index, attempt_number, input, state, start_time, end_time]
            properties:
              { index: *whole, attempt_number: *whole, input: *input, state: *text, start_time: *whole, end_time: *whole }
    Attempt:
      type: object
      required:
        [run_id, attempt_number, state, start_time, end_time, parameters, arguments, error, output, cells, written]
      properties:
        run_id: *whole
        attempt_number: *whole
        state: *text
        start_time: *whole
        end_time: *maybe_whole
        parameters: *text_map
        arguments: *texts
        error: *maybe_text
        output: { type: object, required: [result, truncated], properties: { result: *maybe_text, truncated: *flag } }
        cells: { type: array, items: { $ref: "#/components/schemas/CellOutput" } }
        written: &written { type: array, items: { $ref: "#/components/schemas/Written" } }
        child_run_id: *whole
        error_place: { $ref: "#/components/schemas/CellPlace" }
    CellPlace:
      type: object
      description: Both count from 1. Empty cells do not count, and lines start at a cell's first that is not blank.
      required: [cell, line]
      properties: { cell: *whole, line: *whole }
    CellOutput:
      type: object
      required: [language, title, source, outputs, error]
      properties:
        language: *text
        title: *text
        source: *text
        error: *maybe_text
        outputs:
          type: array
          items:
            oneOf:
              - type: object
                required: [type, text]
                properties: { type: { enum: [stdout, stderr, value, heading] }, text: *text }
              - type: object
                required: [type, content]
                properties: { type: { enum: [html, image] }, content: *text }
              - type: object
                required: [type, columns, rows, truncated]
                properties:
                  type: { const: table }
                  columns: { type: array, items: { $ref: "#/components/schemas/Column" } }
                  rows:
                    type: array
                    description: Objects, unless `rows_as_texts` was asked for.
                    items: { oneOf: [*row, { type: object }] }
                  truncated: *flag
    Written:
      type: object
      description: What an attempt that did not succeed had written. A cluster counts neither writes nor rows.
      required: [target, writes, rows]
      properties: { target: *text, writes: *maybe_whole, rows: *maybe_whole }
    PlannedTask:
      type: object
      description: A loop has `iterations`, and any other task `parameters`, unless it is unknown or has an error.
      required: [task_key, unknown, error, excesses]
      properties:
        task_key: *text
        unknown: { type: [string, "null"], description: Why nothing can be said of it before the run. }
        error: { oneOf: [{ type: "null" }, { $ref: "#/components/schemas/Problem" }] }
        excesses: { type: array, items: *text, description: The limits of Databricks' that it passes. }
        parameters: *text_map
        arguments: *texts
        total_iterations: *whole
        iterations:
          type: array
          items:
            type: object
            required: [index, input, parameters, arguments, error]
            properties: { index: *whole, input: *input, parameters: *text_map, arguments: *texts, error: *maybe_text }
    TaskPreview:
      type: object
      description: A task that a repair would run again.
      required: [task_key, state, dependant, unknown, child, written]
      properties:
        task_key: *text
        state: *text
        dependant: { type: boolean, description: It only depends on one that was chosen. }
        unknown: { type: [string, "null"], description: Why its iterations cannot be listed yet. }
        child: { type: [object, "null"], required: [run_id, task_keys], properties: { run_id: *whole, task_keys: *texts } }
        written: *written
        iterations:
          type: array
          items:
            type: object
            required: [index, input, state, written]
            properties: { index: *whole, input: *input, state: *maybe_text, written: *written }
        row_changes: { type: array, items: { $ref: "#/components/schemas/RowChange" } }
    RowChange:
      type: object
      required: [index, change, before, after]
      properties: { index: *whole, change: { enum: [added, changed, removed] }, before: *input, after: *input }
    Job:
      type: object
      required: [job_id, source, settings]
      properties:
        job_id: *whole
        creator_user_name: { type: string, description: Its owner. }
        run_as_user_name: *text
        permission_level:
          description: Rowcall's own. What the caller has on it.
          enum: [CAN_VIEW, CAN_MANAGE_RUN, CAN_MANAGE, IS_OWNER]
        source: { enum: [FILES, API, DEPLOYMENT] }
        next_fire_time: *whole
        trigger_problem: *text
        settings: { $ref: "#/components/schemas/Settings" }
    Settings:
      type: object
      required: [name]
      properties:
        name: *text
        tasks: { type: array, items: { $ref: "#/components/schemas/Task" } }
        parameters:
          type: array
          items: { type: object, required: [name, default], properties: { name: *text, default: *text } }
        schedule:
          type: object
          required: [quartz_cron_expression, timezone_id]
          properties: { quartz_cron_expression: *text, timezone_id: *text, pause_status: *text }
        trigger: { $ref: "#/components/schemas/Trigger" }
        continuous: { type: object, properties: { pause_status: *text } }
        run_as: { type: object, properties: { user_name: *text, service_principal_name: *text, group_name: *text } }
        max_concurrent_runs: *whole
        timeout_seconds: *whole
    Trigger:
      type: object
      properties:
        pause_status: *text
        periodic: { type: object, required: [unit], properties: { interval: *whole, unit: *text } }
        file_arrival:
          type: object
          required: [url]
          properties: { url: *text, wait_after_last_change_seconds: *whole, min_time_between_triggers_seconds: *whole }
        table_update: &table_update
          type: object
          required: [table_names]
          properties:
            table_names: *texts
            condition: *text
            wait_after_last_change_seconds: *whole
            min_time_between_triggers_seconds: *whole
        table: *table_update
    Task:
      type: object
      required: [task_key]
      properties:
        task_key: *text
        depends_on:
          type: array
          items: { type: object, required: [task_key], properties: { task_key: *text, outcome: *text } }
        run_if: *text
        max_retries: *whole
        min_retry_interval_millis: *whole
        timeout_seconds: *whole
        sql_task:
          type: object
          properties:
            warehouse_id: *text
            query: { type: object, properties: { query_id: *text, query_text: *text } }
            file: { type: object, required: [path], properties: { path: *text } }
            parameters: *text_map
        notebook_task:
          type: object
          required: [notebook_path]
          properties: { notebook_path: *text, base_parameters: *text_map }
        spark_python_task:
          type: object
          required: [python_file]
          properties: { python_file: *text, parameters: *texts }
        dbt_task:
          type: object
          properties: { project_directory: *text, commands: { type: array, items: *text }, warehouse_id: *text }
        python_wheel_task:
          type: object
          required: [package_name, entry_point]
          properties: { package_name: *text, entry_point: *text, parameters: *texts, named_parameters: *text_map }
        condition_task:
          type: object
          required: [op, left, right]
          properties: { op: *text, left: *text, right: *text }
        run_job_task:
          type: object
          properties: { job_id: { type: [integer, string] }, job_parameters: *text_map }
        for_each_task:
          type: object
          required: [inputs]
          properties: { inputs: *text, concurrency: *whole, task: { $ref: "#/components/schemas/Task" } }
    Timed:
      type: object
      description: How a run or one of its tasks stands. A time that has not come yet is 0.
      required: [state, start_time, end_time]
      properties:
        state:
          type: object
          required: [life_cycle_state, state_message]
          properties: { life_cycle_state: *text, result_state: *text, state_message: *text }
        start_time: *whole
        end_time: *whole
    RunSummary:
      description: A run as the Jobs API lists it, without its tasks.
      allOf:
        - $ref: "#/components/schemas/Timed"
        - type: object
          required: [run_id, job_id, run_name, run_type, trigger, interrupted]
          properties:
            run_id: *whole
            job_id: *whole
            run_name: *text
            run_type: *text
            trigger: *text
            trigger_info: { type: object, properties: { run_id: *whole } }
            interrupted: *flag
            overtaken_by: *whole
            idle_duration: { type: integer, description: "The time between its repairs, which run_duration leaves out." }
    Run:
      allOf:
        - $ref: "#/components/schemas/RunSummary"
        - type: object
          required: [tasks, warnings, job_parameters]
          properties:
            tasks: { type: array, items: { $ref: "#/components/schemas/TaskRun" }, description: One for each attempt. }
            warnings: *texts
            creator_user_name: { type: string, description: Who started it. }
            run_as_user_name: *text
            parent_to_repair: *whole
            job_parameters:
              type: array
              items: { type: object, required: [name], properties: { name: *text, default: *text, value: *text } }
    TaskRun:
      allOf:
        - $ref: "#/components/schemas/Task"
        - $ref: "#/components/schemas/Timed"
        - type: object
          properties:
            for_each_task:
              type: object
              required: [stats]
              properties:
                stats:
                  type: object
                  required: [task_run_stats]
                  properties: { task_run_stats: { $ref: "#/components/schemas/LoopStats" } }
    LoopStats:
      type: object
      required: [total_iterations, active_iterations, succeeded_iterations, failed_iterations]
      properties:
        { total_iterations: *whole, active_iterations: *whole, succeeded_iterations: *whole, failed_iterations: *whole }
    HistoryEntry:
      type: object
      required: [run_id, task_key, index, input, state, start_time, end_time, error]
      properties:
        run_id: *whole
        task_key: *maybe_text
        index: *maybe_whole
        input: *input
        state: *text
        start_time: *maybe_whole
        end_time: *maybe_whole
        error: *maybe_text
    Row: { type: array, items: *maybe_text }
    Column: { type: object, required: [name, type], properties: { name: *text, type: *text } }
    Table:
      type: object
      required: [name, read_only, columns]
      properties:
        name: *text
        read_only: *flag
        columns:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Column"
              - { type: object, required: [nullable, editable], properties: { nullable: *flag, editable: *flag } }
    SavedQuery:
      type: object
      required: [id, display_name, query_text]
      properties:
        id: *text
        display_name: *text
        query_text: *text
        catalog: *text
        schema: *text
        parent_path: *text
        lifecycle_state: { enum: [ACTIVE, TRASHED] }
    Statement:
      type: object
      required: [statement_id, status]
      properties:
        statement_id: *text
        status:
          type: object
          required: [state]
          properties:
            state: { enum: [PENDING, RUNNING, SUCCEEDED, FAILED, CANCELED, CLOSED] }
            error: { type: object, required: [problems], properties: { problems: *problems } }
        manifest:
          type: object
          required: [schema, truncated]
          properties:
            truncated: *flag
            schema:
              type: object
              required: [columns]
              properties:
                columns:
                  type: array
                  items: { type: object, required: [name, type_text], properties: { name: *text, type_text: *text } }
        result: { $ref: "#/components/schemas/Chunk" }
    Chunk:
      type: object
      properties: { data_array: { type: array, items: *row }, next_chunk_internal_link: *text }
    WorkspaceObject:
      type: object
      required: [path, object_type]
      properties:
        { path: *text, object_type: { enum: [NOTEBOOK, FILE, DIRECTORY] }, object_id: *whole, language: *language }
    Principal:
      type: object
      description: A user has `userName`, a service principal `applicationId`, and a group `members`.
      required: [id, displayName]
      properties:
        id: *text
        displayName: *text
        userName: *text
        applicationId: *text
        active: *flag
        groups: &members { type: array, items: { type: object, required: [value], properties: { value: *text, display: *text } } }
        members: *members
    NewPrincipal:
      type: object
      description: A user needs `userName`, and a group `displayName`. The `value` of a group or member is its id.
      properties:
        { userName: *text, displayName: *text, applicationId: *text, active: *flag, groups: *members, members: *members }
    PrincipalPatch:
      type: object
      required: [Operations]
      properties:
        schemas: *texts
        Operations:
          type: array
          items:
            type: object
            required: [op]
            properties:
              op: { enum: [add, remove, replace] }
              path: { type: string, description: 'active, displayName, members, groups, or members[value eq "ID"].' }
              value: { description: The attribute's value. With no `path` it is an object of attributes. }
    AccessList:
      type: object
      required: [access_control_list]
      properties:
        access_control_list:
          type: array
          items:
            type: object
            required: [permission_level]
            properties: { user_name: *text, group_name: *text, service_principal_name: *text, permission_level: *text }
    Permissions:
      type: object
      required: [object_id, object_type, access_control_list]
      properties:
        object_id: *text
        object_type: *text
        access_control_list:
          type: array
          items:
            type: object
            required: [all_permissions]
            properties:
              user_name: *text
              group_name: *text
              service_principal_name: *text
              display_name: *text
              all_permissions:
                type: array
                items:
                  type: object
                  required: [permission_level, inherited]
                  properties: { permission_level: *text, inherited: *flag, inherited_from_object: *texts }
    TokenInfo:
      type: object
      required: [token_id, creation_time, expiry_time, comment, created_by_id, created_by_username, read_only]
      properties:
        token_id: *text
        creation_time: *whole
        expiry_time: { type: integer, description: -1 if it has no end. }
        comment: *text
        created_by_id: { type: integer, description: Whose token it is. }
        created_by_username: *text
        read_only: *flag
    Cell:
      type: object
      description: A cell in any language but the notebook's own begins with its magic.
      required: [title, text]
      properties: { title: *text, text: *text }
    Problem:
      type: object
      required: [severity, code, message, file, line, column, excerpt, hint]
      properties:
        severity: { enum: [error, warning] }
        code: *text
        message: *text
        file: *maybe_text
        line: *maybe_whole
        column: *maybe_whole
        excerpt: *maybe_text
        hint: *maybe_text
