openapi: 3.0.3
info:
  title: Joulebook
  version: "1"
  description: >-
    The HTTP API of `joulebook serve`. Each operation names the least role that it needs in x-role.
    Those with the tag `commands` serve Joulebook's own commands; other programs seldom need them.
servers:
  - url: /api/v1
security:
  - token: []
  - {}
paths:
  /events:
    post:
      summary: Publish events
      description: >-
        Answers 200 once Kafka has the events. A bad line is rejected, and the rest are kept.
        Sending a body again changes no figure. Statement lines need the role admin.
      x-role: write
      parameters:
        - name: reservation
          in: query
          description: A reservation's id. Its holder has checked the events under its names.
          schema: {type: string}
      requestBody:
        required: true
        description: At most 16 MiB, before and after unpacking. Content-Encoding may be gzip.
        content:
          application/x-ndjson:
            schema: {type: string, description: "One event a line, in UTF-8."}
          application/vnd.joulebook.messages:
            schema: {type: string, format: binary, description: "Binary batches, each after its length in four bytes."}
      responses:
        "200":
          description: Kafka has every line that is not rejected.
          content:
            application/json:
              schema:
                type: object
                required: [accepted, rejected_count, rejected]
                properties:
                  accepted: {type: integer}
                  rejected_count: {type: integer}
                  rejected:
                    type: array
                    description: The first 1,000.
                    items:
                      type: object
                      required: [line, code, reason]
                      properties:
                        line: {type: integer}
                        code: {type: string}
                        reason: {type: string}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/traces:
    post:
      summary: Export spans, by OTLP over HTTP
      description: >-
        Answers 200 once Kafka has what is kept of the spans. A malformed span is rejected, and the rest are kept.
        Sending a body again changes no figure. A reply has the encoding of its request.
      servers:
        - url: /
      x-role: write
      requestBody:
        required: true
        description: An ExportTraceServiceRequest of at most 64 MiB, before and after unpacking. Content-Encoding may be gzip.
        content:
          application/x-protobuf:
            schema: {type: string, format: binary}
          application/json:
            schema: {type: object}
      responses:
        "200":
          description: An ExportTraceServiceResponse, which is empty unless spans were rejected.
          content:
            application/x-protobuf:
              schema: {type: string, format: binary}
            application/json:
              schema:
                type: object
                properties:
                  partialSuccess:
                    type: object
                    properties:
                      rejectedSpans: {type: string, description: A count.}
                      errorMessage: {type: string, description: Why the first was rejected.}
        default:
          description: A google.rpc.Status, under the same status codes as any other refusal.
          content:
            application/x-protobuf:
              schema: {type: string, format: binary}
            application/json:
              schema: {type: object, required: [message], properties: {message: {type: string}}}
  /calls/litellm:
    post:
      summary: Publish LiteLLM's standard payloads or spend logs as calls
      x-role: write
      parameters: &service
        - name: service
          in: query
          description: The service of all these calls.
          schema: {type: string}
      requestBody: &entries
        required: true
        description: At most 64 MiB, before and after unpacking. Content-Encoding may be gzip.
        content:
          application/json:
            schema: {description: "One entry, or a list of them."}
          application/x-ndjson:
            schema: {type: string, description: "One entry a line, in UTF-8."}
      responses: &calls
        "200":
          description: Kafka has a call for every entry that is neither ignored nor rejected.
          content:
            application/json:
              schema:
                type: object
                required: [accepted, ignored, rejected_count, rejected]
                properties:
                  accepted: {type: integer}
                  ignored: {type: integer, description: "Entries that are no model call, and cache hits."}
                  rejected_count: {type: integer}
                  rejected: {type: array, description: As for /events., items: {type: object}}
        default: {$ref: "#/components/responses/Refusal"}
  /calls/envoy:
    post:
      summary: Publish entries of Envoy AI Gateway's access log as calls
      x-role: write
      parameters: *service
      requestBody: *entries
      responses: *calls
  /sql:
    post:
      summary: Run one query
      description: The gate and the limits are those of the SQL endpoint.
      x-role: read
      requestBody:
        required: true
        content:
          application/sql:
            schema: {type: string, example: "SELECT run, attempts FROM operating_points"}
      responses:
        "200":
          description: An object for each row. Times are ISO 8601 text, and NaN and infinities are text too.
          content:
            application/json:
              schema: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Refusal"}
  /status:
    get:
      summary: Check a token and the server's state
      x-role: read
      responses:
        "200":
          description: The server answers.
          content:
            application/json:
              schema:
                type: object
                required: [instance, format, time, role, read_only, problem, pruned_before]
                properties:
                  instance: {type: string, description: Changes with each start.}
                  format: {type: integer, description: The warehouse format that this release writes.}
                  time: {type: string, format: date-time}
                  role: {type: string, enum: [read, write, admin]}
                  read_only: {type: boolean}
                  problem: {type: string, nullable: true, description: Why events are not being settled.}
                  pruned_before: {type: string, format: date-time, nullable: true}
        default: {$ref: "#/components/responses/Refusal"}
  /openapi.yaml:
    get:
      summary: This description
      x-role: read
      responses:
        "200":
          description: The file.
          content:
            application/yaml:
              schema: {type: string}
        default: {$ref: "#/components/responses/Refusal"}
  /archive:
    post:
      summary: Wait until everything published so far is archived
      x-role: write
      responses: &operation
        "200": {$ref: "#/components/responses/Finished"}
        "202": {$ref: "#/components/responses/UnderWay"}
        default: {$ref: "#/components/responses/Refusal"}
  /settle:
    post:
      summary: Wait until results reflect everything published so far
      x-role: write
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                runs: {type: array, items: {type: string}, description: "If given, other runs are not waited for."}
                hours_before: {type: string, format: date-time, description: "Up to when hosts' hours are waited for."}
      responses: *operation
  /deletions:
    post:
      summary: Remove events and their results for good
      x-role: admin
      requestBody:
        required: true
        content:
          application/x-ndjson:
            schema: {type: string, example: '{"type": "deletion", "scope": "run", "subject": "nightly"}'}
      responses: *operation
  /recompute:
    post:
      summary: Settle every run and hour again
      x-role: admin
      responses: *operation
  /compact:
    post:
      summary: Apply the retention, and merge small files
      x-role: admin
      responses: *operation
  /doctor:
    post:
      summary: Read every file, set damaged ones aside, and check the results
      x-role: admin
      responses: *operation
  /retention:
    put:
      summary: Set for how long raw events are kept
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [keep_days]
              properties:
                keep_days: {type: integer, minimum: 0, maximum: 99999, description: Zero keeps everything.}
      responses: &empty
        "200": {$ref: "#/components/responses/Empty"}
        default: {$ref: "#/components/responses/Refusal"}
  /operations/{id}:
    get:
      summary: Wait up to ten more seconds for an operation that answered 202
      description: An operation is forgotten when serve restarts, which is answered with 410.
      x-role: write
      parameters: &id
        - {name: id, in: path, required: true, schema: {type: string}}
      responses: *operation
  /reservations:
    post:
      tags: [commands]
      summary: Hold names for 30 seconds, so that no other client writes them
      description: Answers once queries see everything that was accepted under those names.
      x-role: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                names: {type: array, items: {type: string}, example: [run nightly]}
      responses:
        "200": {$ref: "#/components/responses/Created"}
        default: {$ref: "#/components/responses/Refusal"}
  /reservations/{id}:
    put:
      tags: [commands]
      summary: Renew a reservation
      x-role: write
      parameters: *id
      responses:
        "200":
          description: Whether it was still held.
          content:
            application/json:
              schema: {type: object, required: [held], properties: {held: {type: boolean}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      tags: [commands]
      summary: Give a reservation back
      x-role: write
      parameters: *id
      responses: *empty
  /snapshots:
    post:
      tags: [commands]
      summary: Fix the warehouse's present files for several queries
      description: A snapshot that is idle for five minutes may be closed.
      x-role: read
      responses:
        "200":
          description: Its id, and the hours, in Unix nanoseconds, whose results may be out of date.
          content:
            application/json:
              schema:
                type: object
                required: [id, stale_hours]
                properties:
                  id: {type: string}
                  stale_hours: {type: array, items: {type: integer}}
        default: {$ref: "#/components/responses/Refusal"}
  /snapshots/{id}/scans:
    post:
      tags: [commands]
      summary: Make a view of only the files that hold some keys or days; with neither, of a table's run names
      x-role: read
      parameters: *id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [table]
              properties:
                table: {type: string}
                keys: {type: array, items: {type: string}, description: Runs or hosts.}
                first_day: {type: integer, description: In days since 1970.}
                last_day: {type: integer}
      responses:
        "200":
          description: The view's name in this snapshot.
          content:
            application/json:
              schema: {type: object, required: [view], properties: {view: {type: string}}}
        default: {$ref: "#/components/responses/Refusal"}
  /snapshots/{id}/query:
    post:
      tags: [commands]
      summary: Stream one query's rows from a snapshot
      x-role: read
      parameters: *id
      requestBody:
        required: true
        content:
          application/cbor:
            schema:
              type: object
              required: [sql, parameters]
              properties:
                sql: {type: string}
                parameters: {type: array, items: {}}
      responses:
        "200":
          description: A CBOR sequence of a map with columns, an array for each row, and a map with end or error.
          content:
            application/cbor:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Refusal"}
  /snapshots/{id}:
    delete:
      tags: [commands]
      summary: Close a snapshot
      x-role: read
      parameters: *id
      responses: *empty
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: From `joulebook token`. None is needed where serve runs without --tokens.
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: The cause and the remedy.}
  responses:
    Empty:
      description: Done.
      content:
        application/json:
          schema: {type: object, properties: {}}
    Created:
      description: Its id.
      content:
        application/json:
          schema: {type: object, required: [id], properties: {id: {type: string}}}
    Finished:
      description: The operation is over.
      content:
        application/json:
          schema:
            type: object
            required: [id, finished, done, problems]
            properties:
              id: {type: string}
              finished: {type: boolean}
              done: {type: array, items: {type: string}}
              problems: {type: array, items: {type: string}}
    UnderWay:
      description: It goes on; ask /operations/{id}.
      content:
        application/json:
          schema: {type: object, required: [id, finished], properties: {id: {type: string}, finished: {type: boolean}}}
    Conflict:
      description: The events contradict a run, an assignment, a host rate, an owner rule, a service or a tariff that the server holds. None was stored.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Refusal:
      description: >-
        400 for a bad request, 401 without a known token, 403 for too low a role or a web page's request,
        413 for too large a body, 415 for an unknown encoding, 422 for a query past a limit,
        429 or 503 for a request to repeat later, and 500 for the server's own failure.
      headers:
        Retry-After:
          description: Seconds; with 413, 429 and 503.
          schema: {type: integer}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
