# photos.yaml in TOSCA, with scripts in place of its component:  lipari up examples/photos.csar
tosca_definitions_version: tosca_simple_yaml_1_3
metadata:
  template_name: photos
imports:
  - lipari-profile.yaml

node_types:
  example.nodes.PhotoReader:
    derived_from: tosca.nodes.SoftwareComponent
    requirements:
      - queue:
          capability: lipari.capabilities.Queue
          relationship: lipari.relationships.ToQueue
    interfaces:
      Standard:
        operations:
          create: scripts/create.sh
          configure:
            implementation: scripts/configure.sh
            inputs:
              QUEUE_URL: {type: string, default: {get_attribute: [SELF, queue, url]}}
              AWS_ENDPOINT_URL: {type: string, default: {get_attribute: [SELF, queue, endpoint]}}
              AWS_REGION: {type: string, default: {get_attribute: [SELF, queue, region]}}
              AWS_ACCESS_KEY_ID: {type: string, default: {get_attribute: [SELF, queue, access_key_id]}}
              AWS_SECRET_ACCESS_KEY: {type: string, default: {get_attribute: [SELF, queue, secret_access_key]}}
          start: scripts/start.sh
          stop: scripts/stop.sh

topology_template:
  inputs:
    region: {type: string, default: eu-west-1, description: The AWS region.}

  node_templates:
    aws:
      type: lipari.targets.AWS
      properties:
        region: {get_input: region}

    uploads:
      type: lipari.nodes.S3Bucket
      requirements:
        - host: aws
        - triggers:
            node: describe
            relationship:
              type: lipari.relationships.S3BucketEvent
              properties: {type: put}

    describe:
      type: lipari.nodes.LambdaFunction
      artifacts:
        code: {type: lipari.artifacts.Files, file: describe}
      requirements:
        - host: aws
        - uses:
            node: inbox
            relationship:
              type: lipari.relationships.ToGrant
              properties: {access: send}

    inbox:
      type: lipari.nodes.SqsQueue
      requirements:
        - host: aws

    openstack:
      type: lipari.targets.OpenStack

    reader_machine:
      type: lipari.Machine
      capabilities:
        host:
          properties: {num_cpus: 1, mem_size: 256 MB}
      requirements:
        - host: openstack

    photo_reader:
      type: example.nodes.PhotoReader
      artifacts:
        program: {type: tosca.artifacts.File, file: catalog/photo-reader/PhotoReader.java, deploy_path: /opt/photo-reader/}
        unit: {type: tosca.artifacts.File, file: catalog/photo-reader/photo-reader.service, deploy_path: /etc/systemd/system/}
      requirements:
        - host: reader_machine
        - queue:
            node: inbox
            relationship:
              type: lipari.relationships.ToQueue
              properties: {access: receive}

  outputs:
    bucket:
      value: {get_attribute: [uploads, name]}
