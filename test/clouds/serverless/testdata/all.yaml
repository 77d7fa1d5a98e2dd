# Every managed component, and every kind of event.
name: all
target: {aws: {region: eu-west-1}}
services:
  files: {component: s3-bucket, set: {name: our-files}}
  jobs: {component: sqs-queue, set: {name: our-jobs, delay: 0}}
  items: {component: dynamodb-table, set: {name: our-items}}
  users: {component: cognito-user-pool, set: {password_length: 12}}
  api: {component: http-api, use: [users], set: {cors: ['https://a.example']}}
  site: {component: s3-website, use: [api], set: {content: '<h1>One</h1>'}}
  nightly: {component: schedule, set: {expression: rate(1 day)}}
  worker:
    component: lambda-function
    on:
      files: {suffix: .jpg}
      jobs: {batch_size: 10}
      items:
      nightly: {input: '{"full": true}'}
      get: {from: api, route: 'GET /items/{id}'}
      open: {from: api, route: GET /, public: true}
    use: [files]
    set: {code: 'exports.handler = async () => "one"', timeout: 30, files.access: read}
  audit:
    component: lambda-function
    on:
      worker: {result: failure}
    set: {name: our-audit, code: 'exports.handler = async () => {}'}
