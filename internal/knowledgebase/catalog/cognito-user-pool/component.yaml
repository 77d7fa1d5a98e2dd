title: Cognito user pool
summary: Accounts that sign in with an email address, hosted by AWS
managed: aws
data: the users
variables:
  self_signup: {type: bool, default: false, help: Lets anyone make an account.}
  password_length: {type: int, default: 12, min: 6, max: 99}
provides:
  tokens:
    returns: {issuer: "{{ .Out.issuer }}", client_id: "{{ .Out.client_id }}"}
  address:
    returns:
      addresses: id={{ .Out.id }} client_id={{ .Out.client_id }} issuer={{ .Out.issuer }}
  grant:
    accepts:
      access: {choices: [read, manage], default: read}
    returns:
      addresses: id={{ .Out.id }} client_id={{ .Out.client_id }} arn={{ .Out.arn }}
states:
  - name: active
    serves: [tokens, address, grant]
    enter:
      cloud: user-pool
      with: {self_signup: "{{ .Var.self_signup }}", password_length: "{{ .Var.password_length }}"}
      outputs: [id, arn, client_id, issuer]
