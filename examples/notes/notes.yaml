# A web application with no machine: static pages, accounts, an API, a function and a table.
#   lipari up examples/notes/notes.yaml
version: 1
name: notes
target:
  aws: {region: eu-west-1}
services:
  site:
    component: s3-website
    use: [api, users]
    set: {content: ./site}
  users: {component: cognito-user-pool}
  api:
    component: http-api
    use: [users]
    set: {cors: '*'}
  notes:
    component: dynamodb-table
    set: {key: author, sort_key: written}
  backend:
    component: lambda-function
    on:
      list: {from: api, route: GET /notes}
      add: {from: api, route: POST /notes}
    use: [notes]
    set: {code: ./backend}
