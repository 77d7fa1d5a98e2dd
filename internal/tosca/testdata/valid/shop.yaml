tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {template_name: shop}
node_types:
  example.Shop:
    derived_from: WebApplication
    properties:
      title: {type: string, default: Shop}
      admin: {type: Credential, required: false}
    attributes:
      url: {type: string}
    requirements:
      - database: {capability: Endpoint.Database, relationship: ConnectsTo}
    artifacts:
      installer: {type: Bash, file: install.sh}
    interfaces:
      Standard:
        inputs:
          title: {type: string, default: {get_property: [SELF, title]}}
        operations:
          create:
            implementation: {primary: installer, timeout: 90}
            outputs: {address: [SELF, url]}
topology_template:
  inputs:
    memory: {type: scalar-unit.size, default: 1 GiB, constraints: [in_range: [512 MB, 8 GB]]}
    password: {type: string, constraints: [min_length: 8]}
    tags: {type: list, entry_schema: integer, required: false}
  node_templates:
    big:
      type: Compute
      capabilities:
        host: {properties: {num_cpus: 4, mem_size: {get_input: memory}}}
        os: {properties: {distribution: debian, version: 12.10}}
    small:
      copy: big
      capabilities: {host: {properties: {num_cpus: 1}}}
    web: {type: WebServer, requirements: [host: small]}
    dbms:
      type: DBMS
      properties: {port: 3306}
      requirements:
        - host:
            node_filter:
              capabilities:
                - host: {properties: [num_cpus: {greater_than: 2}, mem_size: [greater_or_equal: 1000 MB]]}
                - OperatingSystem: {properties: [version: {greater_than: 12.9}]}
    database:
      type: Database
      properties: {name: shop, port: {get_property: [HOST, port]}}
      capabilities: {database_endpoint: {properties: {port: {get_property: [SELF, port]}}}}
      requirements: [host: dbms]
    shop:
      type: example.Shop
      properties:
        title: Books
        admin: {user: root, token: {get_input: password}}
      requirements:
        - host: web
        - database: {node: database, relationship: link}
      interfaces:
        Standard:
          create:
            inputs:
              dsn: {concat: [{get_attribute: [HOST, private_address]}, ":", {get_property: [SELF, database, port]}]}
              user: {get_property: [SELF, admin, user]}
    agent: {type: SoftwareComponent}
  relationship_templates:
    link:
      type: ConnectsTo
      interfaces:
        Configure:
          pre_configure_source:
            implementation: install.sh
            inputs: {name: {get_property: [TARGET, name]}}
  groups:
    machines: {type: tosca.groups.Root, members: [big, small]}
  policies:
    - apart: {type: Placement, targets: [machines, shop]}
  workflows:
    restart:
      preconditions: [{target: web, condition: [assert: [state: [equal: started]]]}]
      steps:
        stop: {target: web, activities: [call_operation: Standard.stop], on_success: start}
        start: {target: web, activities: [call_operation: tosca.interfaces.node.lifecycle.Standard.start, set_state: started]}
  outputs:
    url: {value: {get_attribute: [shop, url]}}
