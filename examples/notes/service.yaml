# notes.yaml in TOSCA:  lipari up examples/notes
tosca_definitions_version: tosca_simple_yaml_1_3
metadata:
  template_name: notes
imports:
  - lipari-profile.yaml

topology_template:
  inputs:
    region: {type: string, default: eu-west-1, description: The AWS region.}

  node_templates:
    aws:
      type: lipari.targets.AWS
      properties:
        region: {get_input: region}

    site:
      type: lipari.nodes.S3Website
      artifacts:
        content: {type: lipari.artifacts.Files, file: site}
      requirements:
        - host: aws
        - uses: api
        - uses: users

    users:
      type: lipari.nodes.CognitoUserPool
      requirements:
        - host: aws

    api:
      type: lipari.nodes.HttpApi
      properties:
        cors: ['*']
      requirements:
        - host: aws
        - users: users
        - triggers:
            node: backend
            relationship:
              type: lipari.relationships.HttpApiEvent
              properties: {alias: list, route: GET /notes}
        - triggers:
            node: backend
            relationship:
              type: lipari.relationships.HttpApiEvent
              properties: {alias: add, route: POST /notes}

    notes:
      type: lipari.nodes.DynamodbTable
      properties: {key: author, sort_key: written}
      requirements:
        - host: aws

    backend:
      type: lipari.nodes.LambdaFunction
      artifacts:
        code: {type: lipari.artifacts.Files, file: backend}
      requirements:
        - host: aws
        - uses: notes

  outputs:
    site:
      value: {get_attribute: [site, url]}
