title: DynamoDB table
summary: A table of items by key, hosted by AWS
managed: aws
data: the items
variables:
  name:
    help: Its name on AWS. Without one, Lipari makes one that is unique to the deployment.
    default: ""
    pattern: '|[A-Za-z0-9_.-]{3,255}'
    fixed: true
  key: {default: id, min: 1, max: 255, fixed: true, help: The attribute by which items are found.}
  key_type: &key_type {choices: [string, number, binary], default: string, fixed: true}
  sort_key: {default: "", max: 255, fixed: true, help: The attribute that orders the items which share a key.}
  sort_key_type: *key_type
provides:
  events:
    accepts:
      batch_size: {type: int, default: 100, min: 1, max: 10000}
      start: {choices: [latest, oldest], default: latest}
    bind:
      cloud: poller
      with:
        source: "{{ .Out.stream }}"
        function: "{{ .Client.Out.arn }}"
        role: "{{ .Client.Out.role }}"
        batch_size: "{{ .Client.Values.batch_size }}"
        start: "{{ .Client.Values.start }}"
  grant:
    accepts: &access
      access: {choices: [read-write, read, write], default: read-write}
    returns:
      addresses: name={{ .Out.name }} arn={{ .Out.arn }}
  table:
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
  - name: active
    serves: [events, grant, table]
    enter:
      cloud: table
      with:
        name: "{{ .Var.name }}"
        key: "{{ .Var.key }}"
        key_type: "{{ .Var.key_type }}"
        sort_key: "{{ .Var.sort_key }}"
        sort_key_type: "{{ .Var.sort_key_type }}"
      outputs: [name, arn, stream]
