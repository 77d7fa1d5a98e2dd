title: HTTP API
summary: A public address whose routes call functions, hosted by AWS
managed: aws
featured: 15
variables:
  cors: {type: list, default: "", pattern: '\*|https?://[^\s/]+', help: 'The origins whose pages may call it, or * for all.'}
requires:
  users:
    port: tokens
    optional: true
    ask: Who may call the API?
    help: With a user pool, every route that is not public demands a token of that pool.
provides:
  events:
    accepts:
      route: {default: $default, pattern: '\$default|(ANY|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) /\S*', help: 'A method and a path, such as GET /notes/{id}.'}
      public: {type: bool, default: false, help: 'Lets anyone call the route, though the API has users.'}
    distinct: [route]
    bind:
      cloud: route
      with:
        api: "{{ .Out.id }}"
        function: "{{ .Client.Out.arn }}"
        route: "{{ .Client.Values.route }}"
        authorizer: "{{ if not .Client.Values.public }}{{ .Out.authorizer }}{{ end }}"
  address:
    listen: 443
    scheme: https
    returns:
      addresses: url={{ .Out.url }}
states:
  - name: active
    needs: [users]
    serves: [events, address]
    enter:
      cloud: api
      with:
        cors: "{{ .Var.cors }}"
        issuer: "{{ range .Providers.users }}{{ .Values.issuer }}{{ end }}"
        audience: "{{ range .Providers.users }}{{ .Values.client_id }}{{ end }}"
      outputs: [id, url, authorizer]
