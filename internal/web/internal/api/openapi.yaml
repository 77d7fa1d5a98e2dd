openapi: 3.0.3
info:
  title: Lipari
  version: "1"
  description: Plans, deploys and watches what design files describe. Later releases may add members to any reply, and values to any list of them.
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /openapi.yaml:
    get:
      operationId: getDescription
      description: This description.
      responses:
        "200":
          description: The description.
          content: {application/yaml: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /catalog:
    get:
      operationId: listComponents
      description: The components, as `lipari catalog list --json` prints them.
      responses:
        "200":
          description: The components.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Component"}}}}
        default: {$ref: "#/components/responses/Error"}
  /catalog/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: getComponent
      description: One component.
      responses:
        "200":
          description: The component.
          content: {application/json: {schema: {$ref: "#/components/schemas/Component"}}}
        default: {$ref: "#/components/responses/Error"}
  /targets:
    get:
      operationId: listTargets
      description: Which targets the server's host can use, as `lipari doctor --json` prints it.
      responses:
        "200":
          description: The targets.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Diagnosis"}}}}
        default: {$ref: "#/components/responses/Error"}
  /plan:
    post:
      operationId: planDesign
      description: Plans a design file, as `lipari plan --json` does, and changes nothing. A JSON body that has a `design` takes the place of the parameters.
      parameters:
        - {$ref: "#/components/parameters/Rotate"}
        - {$ref: "#/components/parameters/Repack"}
        - {$ref: "#/components/parameters/UpdateComponents"}
      requestBody:
        required: true
        content:
          application/yaml: {schema: {type: string}}
          application/json: {schema: {$ref: "#/components/schemas/PlanRequest"}}
      responses:
        "200":
          description: The plan.
          content: {application/json: {schema: {$ref: "#/components/schemas/PlanReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /drafts:
    get:
      operationId: listDrafts
      description: The drafts, the last one touched first.
      responses:
        "200":
          description: The drafts.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Draft"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createDraft
      description: Begins a dialogue from nothing, from a `design`, or from a `deployment` to change. With `finished`, only missing values are asked for; with `revisit`, all is asked again.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/DraftRequest"}}}
      responses:
        "201":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
        default: {$ref: "#/components/responses/Error"}
  /drafts/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getDraft
      description: A draft. It has no `question` once it is finished.
      responses:
        "200":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteDraft
      description: Discards a draft.
      responses:
        "204":
          description: It is gone.
        default: {$ref: "#/components/responses/Error"}
  /drafts/{id}/answer:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: answer
      description: Answers the next question, or changes an earlier answer. An empty `value` takes the default, or no choice for a question of kind `many`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AnswerRequest"}}}
      responses:
        "200":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
        default: {$ref: "#/components/responses/Error"}
  /drafts/{id}/back:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: back
      description: Withdraws the last answer.
      responses:
        "200":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
        default: {$ref: "#/components/responses/Error"}
  /drafts/{id}/values:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    patch:
      operationId: setValues
      description: Sets `fields` by the ids of their questions; an empty value withdraws one. Valid values are kept even if others are refused.
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, additionalProperties: {type: string}}}}
      responses:
        "200":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
        default: {$ref: "#/components/responses/Error"}
  /drafts/{id}/design:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getDraftDesign
      description: The design file as it stands, without the secrets that were given as answers.
      responses:
        "200":
          description: The design.
          content: {application/yaml: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: putDraftDesign
      description: Replaces the design file.
      requestBody:
        required: true
        content: {application/yaml: {schema: {type: string}}}
      responses:
        "200":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
        default: {$ref: "#/components/responses/Error"}
  /drafts/{id}/preview:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: previewDraft
      description: The machines and cost if the remaining questions took their defaults, or the `obstacle`. `extra` is what each choice would add.
      responses:
        "200":
          description: The preview.
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}
        default: {$ref: "#/components/responses/Error"}
  /drafts/{id}/plan:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: planDraft
      description: Plans a draft, and changes nothing.
      parameters:
        - {$ref: "#/components/parameters/Rotate"}
        - {$ref: "#/components/parameters/Repack"}
        - {$ref: "#/components/parameters/UpdateComponents"}
      responses:
        "200":
          description: The plan.
          content: {application/json: {schema: {$ref: "#/components/schemas/PlanReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /runs:
    post:
      operationId: startRun
      description: Runs a `draft`, which is then discarded, or a `design`. `reviewed` is the `fingerprint` of its plan. Repeat any parameters of that plan as members.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}
      responses:
        "202":
          description: The run, which has begun.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getRun
      description: A run.
      responses:
        "200":
          description: The run.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/cancel:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    post:
      operationId: cancelRun
      description: Asks a run to stop, and does not wait.
      responses:
        "202":
          description: The run.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/retry:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    post:
      operationId: retryRun
      description: Carries on from a deployment's last run, if that did not finish, in a new run.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/RunOptions"}}}
      responses:
        "202":
          description: The run, which has begun.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/events:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: listEvents
      description: A page of a run's events, or all of them as they come if the request accepts text/event-stream.
      parameters:
        - {name: after, in: query, schema: {type: integer, minimum: 0}, description: "The `seq` of the last event seen."}
        - {name: Last-Event-ID, in: header, schema: {type: integer, minimum: 0}, description: "Takes the place of `after`."}
        - {name: limit, in: query, schema: {type: integer, minimum: 0}, description: "The most events in a page: 1000 by default and at most."}
      responses:
        "200":
          description: The events. In a stream, the data of a message is an Event, and its id the `seq`.
          content:
            application/json: {schema: {$ref: "#/components/schemas/EventPage"}}
            text/event-stream: {schema: {type: string}}
        "204":
          description: The run has ended, and has nothing after Last-Event-ID.
        default: {$ref: "#/components/responses/Error"}
  /backups:
    get:
      operationId: listBackups
      description: The backups in the home, newest first, as `lipari backup --list --json` prints them.
      parameters:
        - {name: deployment, in: query, schema: {type: string}, description: "Only those of this deployment, which may be gone."}
      responses:
        "200":
          description: The backups.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Backup"}}}}
        default: {$ref: "#/components/responses/Error"}
  /backups/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: getBackupFile
      description: The file of a backup, which is encrypted with the home's key.
      responses:
        "200":
          description: The file.
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        default: {$ref: "#/components/responses/Error"}
  /alerts:
    get:
      operationId: listAlerts
      description: The latest changes in the deployments' health, oldest first. It asks no machine.
      parameters:
        - {name: after, in: query, schema: {type: integer, minimum: 0}, description: "The `seq` of the last alert seen."}
      responses:
        "200":
          description: The alerts. The `kind` is `unhealthy`, `out-of-reach`, `gave-up`, `trouble` or `recovered`.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Alert"}}}}
        default: {$ref: "#/components/responses/Error"}
  /history:
    get:
      operationId: listHistory
      description: Who did what, the newest first, as `lipari history --json` prints it.
      parameters:
        - {name: deployment, in: query, schema: {type: string}, description: "Only the deeds of this one, which may have been removed."}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, default: 50}, description: "How many at the most; 0 for all."}
      responses:
        "200":
          description: The deeds.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Deed"}}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments:
    get:
      operationId: listDeployments
      description: The health of every deployment, as `lipari status --json` prints it.
      parameters:
        - {$ref: "#/components/parameters/Recorded"}
      responses:
        "200":
          description: The deployments.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: getDeployment
      description: The health of a deployment.
      parameters:
        - {$ref: "#/components/parameters/Recorded"}
      responses:
        "200":
          description: The deployment.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeDeployment
      description: Removes a deployment, with its machines and their data.
      parameters:
        - {name: confirm, in: query, required: true, schema: {type: string}, description: "The name again."}
        - {name: force_removal, in: query, schema: {type: boolean}, description: "Go on when the actions that remove an instance fail."}
      responses:
        "202":
          description: The run, which has begun.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/runs:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: listRuns
      description: A deployment's runs, oldest first.
      responses:
        "200":
          description: The runs.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: startChore
      description: Runs a chore. `reviewed` is the `fingerprint` of its plan.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ChoreRequest"}}}
      responses:
        "202":
          description: The run, which has begun.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/plan:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    post:
      operationId: planChore
      description: >-
        Plans work on a deployment, and changes nothing. `do` is `repair`, `update`, `repack`, `down`, `upgrade` perhaps with `reboot`,
        `rotate` with `secrets`, `backup` perhaps with `now`, `restore` with `backup` and perhaps `services`, `rollback` perhaps
        with `service` and `to`, or `run` with `service`, `operation` and perhaps `instance`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Chore"}}}
      responses:
        "200":
          description: The plan.
          content: {application/json: {schema: {$ref: "#/components/schemas/PlanReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/operations:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: listOperations
      description: What a deployment's services can be asked to run.
      parameters:
        - {name: service, in: query, schema: {type: string}, description: "Only those of this service."}
      responses:
        "200":
          description: The operations.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Operation"}}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/revisions:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: listRevisions
      description: The values to which a deployment can go back, as `lipari rollback --list --json` prints them.
      parameters:
        - {name: service, in: query, schema: {type: string}, description: "Only those of this service."}
      responses:
        "200":
          description: The revisions.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Revision"}}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/logs:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: streamLogs
      description: What a service's own software logs, as `lipari logs NAME SERVICE --json` prints it.
      parameters:
        - {name: service, in: query, required: true, schema: {type: string}, description: "A service, or one instance."}
        - {name: lines, in: query, schema: {type: integer, minimum: 0, maximum: 10000, default: 100}, description: "How many of the latest to start with."}
        - {name: follow, in: query, schema: {type: boolean}, description: "Go on with new lines."}
      responses:
        "200":
          description: The data of each message is a LogLine. The last has the type `end` or `error`.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/alerts/test:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    post:
      operationId: testAlerts
      description: Sends a test on each channel of the design, as `lipari alerts --test` does.
      responses:
        "200":
          description: How each went.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/destination/list:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    post:
      operationId: listScheduledBackups
      description: The backups at the design's destination, newest first. The machine that reads them may first install restic.
      responses:
        "200":
          description: The backups.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Backup"}}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/design:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: getDesign
      description: The design that a deployment was last given, without secrets.
      responses:
        "200":
          description: The design.
          content: {application/yaml: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/graph:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: getGraph
      description: The picture that `lipari graph` draws.
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [svg, dot], default: svg}, description: "The kind of file."}
      responses:
        "200":
          description: The picture.
          content:
            image/svg+xml: {schema: {type: string}}
            text/vnd.graphviz: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/secrets:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: listSecrets
      description: The names of a deployment's secrets.
      responses:
        "200":
          description: The names.
          content: {application/json: {schema: {type: array, items: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /deployments/{name}/secrets/{variable}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
      - {name: variable, in: path, required: true, schema: {type: string}}
    get:
      operationId: getSecret
      description: Reveals one secret, named SERVICE.VARIABLE.
      responses:
        "200":
          description: The secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Secret"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Recorded: {name: recorded, in: query, schema: {type: boolean}, description: "Go by the records alone, and ask no machine."}
    Rotate: {name: rotate, in: query, schema: {type: array, items: {type: string}}, description: "Generated secrets to generate anew, as SERVICE.VARIABLE."}
    Repack: {name: repack, in: query, schema: {type: boolean}, description: "Take up the plan's offer under `repack`."}
    UpdateComponents: {name: update_components, in: query, schema: {type: boolean}, description: "Take the components that are `held_back`."}
  responses:
    Error:
      description: An error, as the command prints it with --json.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorReply"}}}
  # The rest is made from the Go types by: go test ./internal/web/internal/api -run Schemas -update
  schemas:
    Address:
      type: object
      required: [kind, machine, cost]
      properties:
        kind: {type: string}
        machine: {type: string}
        ip: {type: string}
        cost: {type: number}
        included: {type: boolean}
    Alert:
      type: object
      required: [seq, time, deployment, kind, text]
      properties:
        seq: {type: integer, format: int64}
        time: {type: string, format: date-time}
        deployment: {type: string}
        simulated: {type: boolean}
        kind: {type: string, description: "One of gave-up, out-of-reach, recovered, test, trouble, unhealthy."}
        subject: {type: string}
        text: {type: string}
        outlook: {type: string}
        problems: {type: array, items: {type: string}}
        run: {type: integer, format: int64}
        open: {type: boolean}
    AnswerRequest:
      type: object
      required: [question]
      properties:
        question: {type: string}
        value: {type: string}
    Answered:
      type: object
      required: [question, value]
      properties:
        question: {$ref: "#/components/schemas/Question"}
        value: {type: string}
    Backup:
      type: object
      required: [file]
      properties:
        file: {type: string}
        name: {type: string}
        size: {type: integer, format: int64}
        reason: {type: string, description: "One of before-change, before-restore, on-request, scheduled."}
        partial: {type: boolean}
        foreign: {type: boolean}
        problem: {type: string}
        contents: {$ref: "#/components/schemas/BackupContents"}
    BackupContents:
      type: object
      required: [version, created, parts]
      properties:
        version: {type: integer, format: int64}
        created: {type: string, format: date-time}
        deployment: {type: string}
        simulated: {type: boolean}
        design: {type: string}
        key: {type: string}
        deployments: {type: array, items: {type: string}}
        parts: {type: array, items: {$ref: "#/components/schemas/BackupPart"}}
    BackupPart:
      type: object
      required: [name, size, sha256]
      properties:
        name: {type: string}
        component: {type: string}
        url: {type: string}
        format: {type: string}
        size: {type: integer, format: int64}
        sha256: {type: string}
    Binding:
      type: object
      required: [port, requirer, provider]
      properties:
        port: {type: string}
        requirer: {type: string}
        provider: {type: string}
        indirect: {type: boolean}
    Change:
      type: object
      required: [do, kind, name]
      properties:
        do: {type: string, description: "One of add, change, remove."}
        kind: {type: string, description: "One of colleague, component, instance, machine, setting, value, volume."}
        name: {type: string}
        detail: {type: string}
    Choice:
      type: object
      required: [value, label]
      properties:
        value: {type: string}
        label: {type: string}
        help: {type: string}
    Chore:
      type: object
      required: [do]
      properties:
        do: {type: string, description: "One of backup, down, repack, repair, restore, rollback, rotate, run, update, upgrade."}
        secrets: {type: array, items: {type: string}}
        service: {type: string}
        operation: {type: string}
        instance: {type: string}
        backup: {type: string}
        reboot: {type: boolean}
        to: {type: integer, format: int64}
        now: {type: boolean}
        services: {type: object, additionalProperties: {type: string}}
        no_backup: {type: boolean}
    ChoreRequest:
      type: object
      required: [do, reviewed]
      properties:
        do: {type: string, description: "One of backup, down, repack, repair, restore, rollback, rotate, run, update, upgrade."}
        secrets: {type: array, items: {type: string}}
        service: {type: string}
        operation: {type: string}
        instance: {type: string}
        backup: {type: string}
        reboot: {type: boolean}
        to: {type: integer, format: int64}
        now: {type: boolean}
        services: {type: object, additionalProperties: {type: string}}
        no_backup: {type: boolean}
        reviewed: {type: string}
        allow_data_loss: {type: boolean}
        force_removal: {type: boolean}
        no_rollback: {type: boolean}
        parallel: {type: integer, minimum: 0}
    Component:
      type: object
      required: [name, title, summary, systems, resources, replicas, states, goal, requires, provides, variables]
      properties:
        name: {type: string}
        title: {type: string}
        summary: {type: string}
        description: {type: string}
        systems: {type: array, items: {type: string}}
        architectures: {type: array, items: {type: string}}
        resources: {type: object, additionalProperties: {type: integer, format: int64}}
        features: {type: array, items: {type: string}}
        listens: {type: array, items: {type: integer, format: int64}}
        conflicts: {type: array, items: {type: string}}
        replicas: {$ref: "#/components/schemas/Replicas"}
        data: {type: array, items: {type: string}}
        states: {type: array, items: {type: string}}
        goal: {type: string}
        requires: {type: array, items: {$ref: "#/components/schemas/Requirement"}}
        provides: {type: array, items: {$ref: "#/components/schemas/Port"}}
        variables: {type: array, items: {$ref: "#/components/schemas/Variable"}}
    DNSRecord:
      type: object
      required: [name, type, keeper]
      properties:
        name: {type: string}
        type: {type: string}
        value: {type: string}
        machine: {type: string}
        keeper: {type: string, description: "One of manual, none, route53."}
        replaces: {type: string}
    Deed:
      type: object
      required: [time, who, front_end, kind]
      properties:
        time: {type: string, format: date-time}
        who: {type: string}
        front_end: {type: string, description: "One of API, browser, chat, program, serve, terminal."}
        process: {type: integer, format: int64}
        kind: {type: string, description: "One of backed-up-state, cancelled-run, created-token, downloaded-backup, exported-access, opened-shell, revealed-secret, revoked-token, started-run."}
        deployment: {type: string}
        subject: {type: string}
        run: {type: integer, format: int64}
        state: {type: string}
    Delivery:
      type: object
      required: [channel]
      properties:
        channel: {type: string, description: "One of mail, webhook."}
        error: {type: string}
    Diagnosis:
      type: object
      required: [target, summary, usable, findings]
      properties:
        target: {type: string, description: "One of aws, hosts, local, openstack, simulated."}
        summary: {type: string}
        usable: {type: boolean}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Draft:
      type: object
      required: [id, name, updated, answered, fields]
      properties:
        id: {type: string}
        name: {type: string}
        updated: {type: string, format: date-time}
        question: {$ref: "#/components/schemas/Question"}
        answered: {type: array, items: {$ref: "#/components/schemas/Answered"}}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}}
    DraftRequest:
      type: object
      properties:
        design: {type: string}
        deployment: {type: string}
        target: {type: string}
        finished: {type: boolean}
        revisit: {type: boolean}
    Enclosure:
      type: object
      properties:
        content: {type: string, format: byte}
        error: {type: string}
    Enclosures:
      type: object
      properties:
        env: {type: object, additionalProperties: {$ref: "#/components/schemas/Enclosure"}}
        files: {type: object, additionalProperties: {$ref: "#/components/schemas/Enclosure"}}
        archives: {type: object, additionalProperties: {$ref: "#/components/schemas/Enclosure"}}
    Endpoint:
      type: object
      required: [service, url]
      properties:
        service: {type: string}
        url: {type: string}
    ErrorReply:
      type: object
      required: [kind, error]
      properties:
        kind: {type: string, description: "One of error."}
        error: {$ref: "#/components/schemas/Failure"}
    Event:
      type: object
      required: [seq, time, deployment, run, kind]
      properties:
        seq: {type: integer, format: int64}
        time: {type: string, format: date-time}
        deployment: {type: string}
        run: {type: integer, format: int64}
        simulated: {type: boolean}
        kind: {type: string, description: "One of run-ended, run-started, step-done, step-failed, step-output, step-skipped, step-started, step-waiting."}
        step: {type: integer, format: int64}
        machine: {type: string}
        title: {type: string}
        text: {type: string}
        tail: {type: array, items: {type: string}}
        plan: {$ref: "#/components/schemas/Plan"}
        state: {type: string}
        endpoints: {type: array, items: {$ref: "#/components/schemas/Endpoint"}}
        logins: {type: array, items: {$ref: "#/components/schemas/Login"}}
        outputs: {type: array, items: {$ref: "#/components/schemas/Output"}}
        dns_records: {type: array, items: {$ref: "#/components/schemas/DNSRecord"}}
        rollback: {type: integer, format: int64}
    EventPage:
      type: object
      required: [events, next, ended]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {type: integer, format: int64}
        ended: {type: boolean}
    Failure:
      type: object
      required: [code, exit, message]
      properties:
        code: {type: string}
        exit: {type: integer, format: int64}
        message: {type: string}
        causes: {type: array, items: {type: string}}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        advice: {type: array, items: {type: string}}
    Field:
      type: object
      required: [question, value]
      properties:
        question: {$ref: "#/components/schemas/Question"}
        value: {$ref: "#/components/schemas/Value"}
    Finding:
      type: object
      required: [subject, ok, detail]
      properties:
        subject: {type: string}
        ok: {type: boolean}
        detail: {type: string}
        remedy: {type: string}
    Instance:
      type: object
      required: [name, service, component, state]
      properties:
        name: {type: string}
        service: {type: string}
        component: {type: string}
        state: {type: string}
        new: {type: boolean}
        fault: {type: string}
    LogLine:
      type: object
      required: [time, instance, text]
      properties:
        time: {type: string, format: date-time}
        instance: {type: string}
        source: {type: string}
        text: {type: string}
    Login:
      type: object
      required: [name]
      properties:
        name: {type: string}
        value: {type: string}
        secret: {type: boolean}
    Machine:
      type: object
      required: [name, offer, system, cost, instances]
      properties:
        name: {type: string}
        offer: {type: string}
        system: {type: string}
        zone: {type: string}
        target: {type: string}
        cost: {type: number}
        managed: {type: boolean}
        resources: {type: object, additionalProperties: {type: integer, format: int64}}
        used: {type: object, additionalProperties: {type: integer, format: int64}}
        address: {type: string}
        new: {type: boolean}
        state: {type: string, description: "One of lost, pending, running, stopped, unavailable, unreachable."}
        instances: {type: array, items: {$ref: "#/components/schemas/Instance"}}
    Operation:
      type: object
      required: [service, name, instances]
      properties:
        service: {type: string}
        name: {type: string}
        summary: {type: string}
        instances: {type: array, items: {type: string}}
    Outage:
      type: object
      required: [machine, services]
      properties:
        machine: {type: string}
        services: {type: array, items: {type: string}}
        addresses: {type: array, items: {type: string}}
    Output:
      type: object
      required: [name]
      properties:
        name: {type: string}
        value: {type: string}
        secret: {type: boolean}
    Plan:
      type: object
      required: [name, target, status, cost, bound, cost_before, machines, bindings, public_ports, values, steps]
      properties:
        name: {type: string}
        target: {type: string}
        simulated: {type: boolean}
        existing: {type: boolean}
        removal: {type: boolean}
        errand: {type: string}
        title: {type: string}
        rollback_of: {type: integer, format: int64}
        backup: {$ref: "#/components/schemas/Backup"}
        fingerprint: {type: string}
        status: {type: string, description: "One of feasible, optimal."}
        cost: {type: number}
        bound: {type: number}
        estimated: {type: boolean}
        cost_before: {type: number}
        machines: {type: array, items: {$ref: "#/components/schemas/Machine"}}
        volumes: {type: array, items: {$ref: "#/components/schemas/Volume"}}
        leaving: {type: array, items: {$ref: "#/components/schemas/Machine"}}
        bindings: {type: array, items: {$ref: "#/components/schemas/Binding"}}
        public_ports: {type: array, items: {$ref: "#/components/schemas/PublicPort"}}
        values: {type: array, items: {$ref: "#/components/schemas/Value"}}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        addresses: {type: array, items: {$ref: "#/components/schemas/Address"}}
        dns_records: {type: array, items: {$ref: "#/components/schemas/DNSRecord"}}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        repack: {$ref: "#/components/schemas/Repack"}
        held_back: {type: array, items: {type: string}}
        policy: {type: string}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        weak_points: {type: array, items: {$ref: "#/components/schemas/WeakPoint"}}
        outages: {type: array, items: {$ref: "#/components/schemas/Outage"}}
        data_loss: {type: array, items: {type: string}}
        warnings: {type: array, items: {type: string}}
    PlanReply:
      type: object
      required: [name, target, status, cost, bound, cost_before, machines, bindings, public_ports, values, steps]
      properties:
        name: {type: string}
        target: {type: string}
        simulated: {type: boolean}
        existing: {type: boolean}
        removal: {type: boolean}
        errand: {type: string}
        title: {type: string}
        rollback_of: {type: integer, format: int64}
        backup: {$ref: "#/components/schemas/Backup"}
        fingerprint: {type: string}
        status: {type: string, description: "One of feasible, optimal."}
        cost: {type: number}
        bound: {type: number}
        estimated: {type: boolean}
        cost_before: {type: number}
        machines: {type: array, items: {$ref: "#/components/schemas/Machine"}}
        volumes: {type: array, items: {$ref: "#/components/schemas/Volume"}}
        leaving: {type: array, items: {$ref: "#/components/schemas/Machine"}}
        bindings: {type: array, items: {$ref: "#/components/schemas/Binding"}}
        public_ports: {type: array, items: {$ref: "#/components/schemas/PublicPort"}}
        values: {type: array, items: {$ref: "#/components/schemas/Value"}}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        addresses: {type: array, items: {$ref: "#/components/schemas/Address"}}
        dns_records: {type: array, items: {$ref: "#/components/schemas/DNSRecord"}}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        repack: {$ref: "#/components/schemas/Repack"}
        held_back: {type: array, items: {type: string}}
        policy: {type: string}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        weak_points: {type: array, items: {$ref: "#/components/schemas/WeakPoint"}}
        outages: {type: array, items: {$ref: "#/components/schemas/Outage"}}
        data_loss: {type: array, items: {type: string}}
        warnings: {type: array, items: {type: string}}
        missing: {type: array, items: {$ref: "#/components/schemas/Question"}}
        revision: {type: integer, format: int64}
    PlanRequest:
      type: object
      properties:
        design: {type: string}
        file: {type: string}
        target: {type: string}
        set: {type: object, additionalProperties: {type: string}}
        enclosures: {$ref: "#/components/schemas/Enclosures"}
        translation: {$ref: "#/components/schemas/Translation"}
        rotate: {type: array, items: {type: string}}
        repack: {type: boolean}
        update_components: {type: boolean}
        why: {type: boolean}
        no_backup: {type: boolean}
        time_limit: {type: string}
    Port:
      type: object
      required: [name]
      properties:
        name: {type: string}
        listen: {type: integer, format: int64}
        capacity: {type: integer, format: int64}
        via: {type: string}
    Position:
      type: object
      properties:
        file: {type: string}
        line: {type: integer, format: int64}
        column: {type: integer, format: int64}
    Preview:
      type: object
      required: [extra]
      properties:
        plan: {$ref: "#/components/schemas/Plan"}
        obstacle: {$ref: "#/components/schemas/Failure"}
        extra: {type: object, additionalProperties: {type: number}}
    Problem:
      type: object
      required: [at, message]
      properties:
        at: {$ref: "#/components/schemas/Position"}
        message: {type: string}
        suggestion: {type: string}
    PublicPort:
      type: object
      required: [service, machine, port, scheme]
      properties:
        service: {type: string}
        machine: {type: string}
        port: {type: integer, format: int64}
        scheme: {type: string}
        from: {type: array, items: {type: string}}
    Question:
      type: object
      required: [id, kind, text]
      properties:
        id: {type: string}
        kind: {type: string, description: "One of lines, many, number, one, secret, text."}
        text: {type: string}
        help: {type: string}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}}
        default: {type: string}
        min: {type: integer, format: int64}
        max: {type: integer, format: int64}
    Reading:
      type: object
      required: [name, machine, level, text]
      properties:
        name: {type: string}
        machine: {type: string}
        instance: {type: string}
        level: {type: string, description: "One of fine, trouble, unknown, warning."}
        text: {type: string}
    Reason:
      type: object
      required: [wish, cost, machines, text]
      properties:
        wish: {type: string}
        at: {$ref: "#/components/schemas/Position"}
        cost: {type: number}
        machines: {type: integer, format: int64}
        text: {type: string}
    Repack:
      type: object
      required: [saving, machines, moves]
      properties:
        saving: {type: number}
        machines: {type: integer, format: int64}
        moves: {type: array, items: {type: string}}
    Replicas:
      type: object
      required: [min, default]
      properties:
        min: {type: integer, format: int64}
        default: {type: integer, format: int64}
        max: {type: integer, format: int64}
        quorum: {type: boolean}
    Requirement:
      type: object
      required: [name, port, providers, count]
      properties:
        name: {type: string}
        port: {type: string}
        providers: {type: array, items: {type: string}}
        default: {type: string}
        count: {type: integer, format: int64}
        local: {type: boolean}
        when_replicated: {type: boolean}
    Revision:
      type: object
      required: [number, applied, changes]
      properties:
        number: {type: integer, format: int64}
        applied: {type: string, format: date-time}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
    Run:
      type: object
      required: [id, deployment, state, who, front_end, started]
      properties:
        id: {type: integer, format: int64}
        deployment: {type: string}
        removal: {type: boolean}
        errand: {type: string, description: "One of backup, operation, restore, upgrade."}
        state: {type: string, description: "One of cancelled, done, failed, interrupted, running."}
        who: {type: string}
        front_end: {type: string, description: "One of API, browser, chat, program, serve, terminal."}
        process: {type: integer, format: int64}
        started: {type: string, format: date-time}
        ended: {type: string, format: date-time}
    RunOptions:
      type: object
      properties:
        allow_data_loss: {type: boolean}
        force_removal: {type: boolean}
        no_rollback: {type: boolean}
        parallel: {type: integer, minimum: 0}
    RunRequest:
      type: object
      required: [reviewed]
      properties:
        draft: {type: string}
        design: {type: string}
        file: {type: string}
        target: {type: string}
        set: {type: object, additionalProperties: {type: string}}
        enclosures: {$ref: "#/components/schemas/Enclosures"}
        translation: {$ref: "#/components/schemas/Translation"}
        rotate: {type: array, items: {type: string}}
        repack: {type: boolean}
        update_components: {type: boolean}
        why: {type: boolean}
        no_backup: {type: boolean}
        time_limit: {type: string}
        reviewed: {type: string}
        allow_data_loss: {type: boolean}
        force_removal: {type: boolean}
        no_rollback: {type: boolean}
        parallel: {type: integer, minimum: 0}
    Secret:
      type: object
      required: [name, value]
      properties:
        name: {type: string}
        value: {type: string}
    Status:
      type: object
      required: [name, state, target, cost, machines, bindings, endpoints]
      properties:
        name: {type: string}
        state: {type: string, description: "One of changing, degraded, failed, ready."}
        target: {type: string}
        simulated: {type: boolean}
        cost: {type: number}
        estimated: {type: boolean}
        machines: {type: array, items: {$ref: "#/components/schemas/Machine"}}
        volumes: {type: array, items: {$ref: "#/components/schemas/Volume"}}
        bindings: {type: array, items: {$ref: "#/components/schemas/Binding"}}
        endpoints: {type: array, items: {$ref: "#/components/schemas/Endpoint"}}
        logins: {type: array, items: {$ref: "#/components/schemas/Login"}}
        outputs: {type: array, items: {$ref: "#/components/schemas/Output"}}
        readings: {type: array, items: {$ref: "#/components/schemas/Reading"}}
        addresses: {type: array, items: {$ref: "#/components/schemas/Address"}}
        dns_records: {type: array, items: {$ref: "#/components/schemas/DNSRecord"}}
        scheduled_backups: {type: boolean}
        problems: {type: array, items: {type: string}}
        last_run: {$ref: "#/components/schemas/Run"}
    Step:
      type: object
      required: [id, after, do, title]
      properties:
        id: {type: integer, format: int64}
        after: {type: array, items: {type: integer, format: int64}}
        do: {type: string, description: "One of associate, attach, await, bind, boot, change, conceal, create, delete, destroy, detach, discard, drain, expose, found, hand-over, load, mount, patch, point, reboot, refresh, release, relinquish, resume, run, save, seal, secure, tend, unbind, vacate, verify, withdraw."}
        title: {type: string}
        reason: {type: string}
        quiet: {type: boolean}
        machine: {type: string}
        service: {type: string}
        instance: {type: string}
        from: {type: string}
        to: {type: string}
        port: {type: string}
        requirer: {type: string}
        provider: {type: string}
    Translation:
      type: object
      properties:
        components: {type: object, additionalProperties: {type: string, format: byte}}
        archives: {type: object, additionalProperties: {type: string, format: byte}}
        notes: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        obstacles: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        template: {type: string, format: byte}
    Value:
      type: object
      required: [name, origin]
      properties:
        name: {type: string}
        value: {type: string}
        secret: {type: boolean}
        origin: {type: string, description: "One of answer, default, design, generator, missing, run time, suggestion."}
        from: {type: string}
    Variable:
      type: object
      required: [name, type]
      properties:
        name: {type: string}
        type: {type: string, description: "One of bool, email, files, float, host, int, lines, list, map, name, path, secret, size, text."}
        ask: {type: string}
        help: {type: string}
        default: {type: string}
        generated: {type: boolean}
        choices: {type: array, items: {type: string}}
    Volume:
      type: object
      required: [name, service, folders, gib, cost, encrypted]
      properties:
        name: {type: string}
        service: {type: string}
        instance: {type: string}
        machine: {type: string}
        zone: {type: string}
        folders: {type: array, items: {type: string}}
        gib: {type: integer, format: int64}
        cost: {type: number}
        encrypted: {type: boolean}
        new: {type: boolean}
    WeakPoint:
      type: object
      required: [machine, services]
      properties:
        machine: {type: string}
        services: {type: array, items: {type: string}}
