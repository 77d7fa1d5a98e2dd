title: SQS queue
summary: A queue of messages, hosted by AWS
managed: aws
data: the messages
variables:
  name:
    help: Its name on AWS. Without one, Lipari makes one that is unique to the deployment.
    default: ""
    pattern: '[A-Za-z0-9_-]{0,80}'
    fixed: true
  visibility_timeout:
    type: int
    help: The seconds for which a message that was received is hidden. It must be no less than the timeout of a function that the queue calls.
    default: 180
    min: 0
    max: 43200
  retention: {type: int, default: 345600, min: 60, max: 1209600, help: The seconds for which a message is kept.}
  delay: {type: int, default: 0, min: 0, max: 900, help: The seconds before a new message can be received.}
provides:
  events:
    accepts:
      batch_size: {type: int, default: 10, min: 1, max: 10}
    bind:
      cloud: poller
      with:
        source: "{{ .Out.arn }}"
        function: "{{ .Client.Out.arn }}"
        role: "{{ .Client.Out.role }}"
        batch_size: "{{ .Client.Values.batch_size }}"
  grant:
    accepts: &access
      access: {choices: [send, receive, send-receive], default: send}
    returns:
      addresses: name={{ .Out.name }} arn={{ .Out.arn }} url={{ .Out.queue_url }}
  queue:
    accepts: *access
    bind:
      cloud: credentials
      with: {arn: "{{ .Out.arn }}", access: "{{ .Client.Values.access }}"}
      outputs: [access_key_id, region, endpoint]
      secret_outputs: [secret_access_key]
    returns:
      name: "{{ .Out.name }}"
      arn: "{{ .Out.arn }}"
      url: "{{ .Out.queue_url }}"
      region: "{{ .Out.region }}"
      endpoint: "{{ .Out.endpoint }}"
      access_key_id: "{{ .Out.access_key_id }}"
      secret_access_key: "{{ .Out.secret_access_key }}"
states:
  - name: active
    serves: [events, grant, queue]
    enter:
      cloud: queue
      with:
        name: "{{ .Var.name }}"
        visibility_timeout: "{{ .Var.visibility_timeout }}"
        retention: "{{ .Var.retention }}"
        delay: "{{ .Var.delay }}"
      outputs: [name, arn, queue_url]
