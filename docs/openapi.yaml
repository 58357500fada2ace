openapi: 3.1.0
info:
  title: Rowcall's own routes
  version: "1"
  description: >-
    What the Databricks API lacks. Fields may be added to any answer; none is ever changed or removed.
    Times are milliseconds since 1970. Numbers in rows keep every digit, so read them with a parser that does too.
    `x-access` is the least that a route needs: nothing (open), a read-only token (read) or a full one.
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
                required: [user_name, read_only]
                properties: { user_name: *text, read_only: &flag { type: boolean } }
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
                          required: [total, running, succeeded, failed, per_second, remaining_ms]
                          properties:
                            total: *whole
                            running: *whole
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
      parameters: [*run, *task, *state, *where, *search, *sort, *descending]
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
                type: object
                required: [repairs, attempts, slices, slowest]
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
                    items: { type: object, required: [index, attempt_number, input, state, start_time, end_time] }
        default: *error
  /runs/{run_id}/tasks/{task_key}/errors:
    get:
      summary: A loop's identical errors with their counts, the commonest first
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
                      required: [error, count, first_index]
                      properties: { error: *text, count: *whole, first_index: *whole }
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
      responses:
        "200":
          description: "`attempt` is what `rowcall logs --json` prints, or null if there has been none."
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
                  attempt:
                    type: [object, "null"]
                    required: [run_id, attempt_number, state, parameters, arguments, error, output, cells, written]
        default: *error
  /runs/{run_id}/repair:
    post:
      summary: Repair chosen tasks or iterations, or show what that would rerun
      description: The fields are the flags of `rowcall repair`. With none, everything that did not succeed.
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
                  tasks:
                    type: array
                    items: { type: object, required: [task_key, state, dependant, unknown, child, written] }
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
                      required: [input, cells]
                      properties: { cells: { type: array, items: { type: [object, "null"], required: [index, state] } } }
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
                properties: { valid: *flag, problems: &problems { $ref: "#/components/schemas/Problems" } }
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
                  tasks: { type: array, items: { type: object, required: [task_key, unknown, error, excesses] } }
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
              properties: { path: *text, parameters: *text_map, idempotency_token: *text }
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
                required: [language, format, cells]
                properties:
                  language: &language { enum: [PYTHON, SQL, SCALA, R] }
                  format: { enum: [SOURCE, JUPYTER] }
                  cells: &cells
                    type: array
                    description: A cell in any language but the notebook's own begins with its magic.
                    items: { type: object, required: [text], properties: { title: *text, text: *text } }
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
              properties: { path: *text, language: *language, cells: *cells, overwrite: *flag }
      responses: *notebook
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
                properties: { widgets: { type: array, items: { type: object, required: [name, has_default] } } }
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
                        schemas:
                          type: array
                          items:
                            type: object
                            required: [name, tables]
                            properties: { tables: { type: array, items: { $ref: "#/components/schemas/Table" } } }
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
                $ref: "#/components/schemas/Table"
                required: [rows, truncated]
                properties:
                  rows: { type: array, items: &row { type: array, items: { type: [string, "null"] } } }
                  truncated: *flag
        default: *error
    post:
      summary: Add a row (`after`), delete one (`before`) or change one (both)
      description: >-
        A row is known by all of its values, as GET gave them. If no row reads as `before` any more, the answer is 409
        and nothing is written. A row that has an equal, or would get one, is a 400. In a new row, null takes the
        column's default.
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
        input: { description: The row. }
        state: { $ref: "#/components/schemas/IterationState" }
        attempts: *whole
        start_time: *maybe_whole
        end_time: *maybe_whole
        error: &maybe_text { type: [string, "null"] }
        run_id: { type: integer, description: Of the latest attempt in the Jobs API. }
        child_run_id: *whole
    RunSummary:
      type: object
      description: A run as the Jobs API lists it, without its tasks.
      required: [run_id, job_id, run_name, run_type, trigger, state, start_time, end_time, interrupted]
    Table:
      type: object
      required: [name, read_only, columns]
      properties:
        name: *text
        read_only: *flag
        columns: { type: array, items: { type: object, required: [name, type, nullable, editable] } }
    HistoryEntry:
      type: object
      required: [run_id, task_key, index, input, state, start_time, end_time, error]
    Problems:
      type: array
      items:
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
