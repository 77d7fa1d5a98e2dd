title: Lambda function
summary: Node.js or Python code that events call, hosted by AWS
managed: aws
featured: 30
variables:
  name:
    help: Its name on AWS. Without one, Lipari makes one that is unique to the deployment.
    default: ""
    pattern: '[A-Za-z0-9_-]{0,64}'
    fixed: true
  code:
    type: files
    ask: Where is the function's code?
    help: Give the path of a folder or a ZIP archive, with its dependencies inside, or the text of one file.
  runtime: {default: nodejs22.x, pattern: 'nodejs\d+\.x|python3\.\d+', help: 'One of Lambda''s, such as nodejs22.x or python3.13.'}
  handler: {default: index.handler, pattern: '\S+\.\w+', help: 'The file, without its extension, and the function in it.'}
  memory: {type: size, default: 128MiB, min: 128MiB, max: 10GiB}
  timeout: {type: int, default: 30, min: 1, max: 900, help: The seconds that one call may take.}
  environment: {type: list, default: "", pattern: '[A-Za-z]\w+=.*', help: 'Variables for the code, each as NAME=VALUE.'}
requires:
  triggers:
    port: events
    event: true
    ask: What calls the function?
    help: Each event is wired once both ends exist. Its properties, such as a route or a suffix, are among the values.
  uses:
    port: grant
    many: true
    ask: Which services does the function use?
    help: It gets their addresses in its environment, and may reach nothing else.
provides:
  events:
    accepts:
      result: {choices: [success, failure], default: success}
    distinct: [result]
    bind:
      cloud: destination
      with:
        source: "{{ .Out.arn }}"
        role: "{{ .Out.role }}"
        function: "{{ .Client.Out.arn }}"
        result: "{{ .Client.Values.result }}"
  grant:
    accepts: &access
      access: {choices: [invoke], default: invoke}
    returns:
      addresses: name={{ .Out.name }} arn={{ .Out.arn }}
  function:
    accepts: *access
    bind:
      cloud: credentials
      with: {arn: "{{ .Out.arn }}", access: "{{ .Client.Values.access }}"}
      outputs: [access_key_id, region, endpoint]
      secret_outputs: [secret_access_key]
    returns:
      name: "{{ .Out.name }}"
      arn: "{{ .Out.arn }}"
      region: "{{ .Out.region }}"
      endpoint: "{{ .Out.endpoint }}"
      access_key_id: "{{ .Out.access_key_id }}"
      secret_access_key: "{{ .Out.secret_access_key }}"
states:
  - name: created
    needs: [uses]
    serves: [events, grant, function]
    timeout: 20m
    enter:
      cloud: function
      with:
        name: "{{ .Var.name }}"
        files: "{{ .Var.code }}"
        runtime: "{{ .Var.runtime }}"
        handler: "{{ .Var.handler }}"
        memory: "{{ .Var.memory }}"
        timeout: "{{ .Var.timeout }}"
        environment: "{{ .Var.environment }}"
        uses: |-
          {{ range .Providers.uses }}{{ .As }} access={{ .Values.access }} {{ .Values.addresses }}
          {{ end }}
      outputs: [name, arn, role]
  - name: active
    needs: [uses, triggers]
    serves: [events, grant, function]
