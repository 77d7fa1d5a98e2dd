title: Schedule
summary: Calls functions at set times, hosted by AWS
managed: aws
variables:
  expression:
    ask: When does the schedule fire?
    help: Write a rate, such as rate(5 minutes), or times in UTC, such as cron(0 3 * * ? *).
    pattern: 'rate\((1 (minute|hour|day)|([2-9]|[1-9]\d+) (minutes|hours|days))\)|cron\((\S+ ){5}\S+\)'
  enabled: {type: bool, default: true}
provides:
  events:
    accepts:
      input: {default: "", max: 8192, help: The JSON that the function gets instead of the schedule's own event.}
    bind:
      cloud: rule-target
      with: {rule: "{{ .Out.arn }}", function: "{{ .Client.Out.arn }}", input: "{{ .Client.Values.input }}"}
states:
  - name: active
    serves: [events]
    enter:
      cloud: rule
      with: {expression: "{{ .Var.expression }}", enabled: "{{ .Var.enabled }}"}
      outputs: [name, arn]
