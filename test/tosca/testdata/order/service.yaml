# Every normative operation, on two machines. Each one says what it did.
tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {template_name: order}

dsl_definitions:
  logged: &logged {implementation: log.sh}

relationship_types:
  Logged:
    derived_from: tosca.relationships.ConnectsTo
    interfaces:
      Configure:
        inputs:
          from: {type: string, default: {get_attribute: [client_machine, private_address]}}
          to: {type: string, default: {get_attribute: [TARGET, api, ip_address]}}
        operations:
          pre_configure_source: *logged
          pre_configure_target: *logged
          post_configure_source: *logged
          post_configure_target: *logged
          add_target: *logged
          add_source:
            implementation: log.sh
            inputs:
              detail: {type: string, default: {get_attribute: [SOURCE, id]}}
          target_changed: *logged
          remove_target: *logged

node_types:
  Server:
    derived_from: tosca.nodes.SoftwareComponent
    properties:
      greeting: {type: string}
    attributes:
      id: {type: string}
    capabilities:
      api: tosca.capabilities.Endpoint
    interfaces:
      Standard:
        operations:
          create:
            implementation: log.sh
            outputs:
              id: [SELF, id]
          configure:
            implementation: log.sh
            inputs:
              detail: {type: string, default: {get_property: [SELF, greeting]}}
          start: *logged
          stop: *logged
          delete:
            implementation: log.sh
            inputs:
              detail: {type: string, default: {get_attribute: [SELF, id]}}
  Client:
    derived_from: Server
    requirements:
      - server: {capability: tosca.capabilities.Endpoint, relationship: Logged}

topology_template:
  inputs:
    greeting: {type: string, default: hello}
    servers: {type: integer, default: 1}
  node_templates:
    client:
      type: Client
      properties:
        greeting: {concat: [to, ' ', {get_attribute: [server, id]}]}
      requirements:
        - host: client_machine
        - server: server
    server:
      type: Server
      properties:
        greeting: {get_input: greeting}
      capabilities:
        api:
          properties: {port: 7000}
      requirements:
        - host: server_machine
    client_machine:
      type: tosca.nodes.Compute
    server_machine:
      type: tosca.nodes.Compute
      capabilities:
        scalable:
          properties: {max_instances: 3, default_instances: {get_input: servers}}
  outputs:
    ids:
      value: {join: [[{get_attribute: [client, id]}, {get_attribute: [server, id]}], ' and ']}
