openapi: 3.0.3
info:
  title: Lipari
  version: "1"
  description: Plans, deploys and watches what design files describe. Later releases may add members to any reply.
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
  /plan:
    post:
      operationId: planDesign
      description: Plans a design file, as `lipari plan --json` does, and changes nothing.
      requestBody:
        required: true
        content: {application/yaml: {schema: {type: string}}}
      responses:
        "200":
          description: The plan.
          content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}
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
      description: Begins a dialogue from nothing, from a `design`, or from a `deployment` to change. With `finished`, only missing values are asked for.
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
      responses:
        "200":
          description: The plan.
          content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}
        default: {$ref: "#/components/responses/Error"}
  /runs:
    post:
      operationId: startRun
      description: Runs a `draft`, which is then discarded, or a `design`. `reviewed` is the `fingerprint` of its plan.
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
          description: The run has ended, and the stream has nothing more.
        default: {$ref: "#/components/responses/Error"}
  /deployments:
    get:
      operationId: listDeployments
      description: The health of every deployment, as `lipari status --json` prints it.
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
  responses:
    Error:
      description: An error, as the command prints it with --json.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorReply"}}}
  # The rest is made from the Go types by: go test ./web/internal/api -run Schemas -update
  schemas:
