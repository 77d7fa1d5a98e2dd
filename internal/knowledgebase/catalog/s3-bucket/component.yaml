title: S3 bucket
summary: Private storage for objects, hosted by AWS
managed: aws
featured: 10
data: the objects
variables:
  name:
    help: Its name on AWS. Without one, Lipari makes one that is unique to the deployment.
    default: ""
    pattern: '|[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]'
    fixed: true
  versioning: {type: bool, default: false, help: Keeps the old version of each object that is replaced or deleted.}
provides:
  events:
    accepts:
      type: {choices: [created, put, post, copy, removed], default: created}
      prefix: {default: ""}
      suffix: {default: ""}
    distinct: [type, prefix, suffix]
    bind:
      cloud: notification
      with:
        bucket: "{{ .Out.name }}"
        function: "{{ .Client.Out.arn }}"
        type: "{{ .Client.Values.type }}"
        prefix: "{{ .Client.Values.prefix }}"
        suffix: "{{ .Client.Values.suffix }}"
  grant:
    accepts: &access
      access: {choices: [read-write, read, write], default: read-write}
    returns:
      addresses: name={{ .Out.name }} arn={{ .Out.arn }}
  bucket:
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
    serves: [events, grant, bucket]
    timeout: 1h
    enter:
      cloud: bucket
      with: {name: "{{ .Var.name }}", versioning: "{{ .Var.versioning }}"}
      outputs: [name, arn]
