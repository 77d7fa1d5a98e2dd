tosca_definitions_version: tosca_simple_yaml_1_3
group_types:
  Machines: {members: [Compute]}
topology_template:
  inputs:
    cpus: {type: integer, default: 3, constraints: [valid_values: [1, 2]]} #! must be one of 1, 2
  node_templates:
    server:
      type: Compute
      capabilities:
        host: {properties: {mem_size: 512}} #! a number with a unit
        system: {} #! no capability "system"
        endpoint: {properties: {secure: false}} #! must be true
      requirements:
        - local_storage: disk #! lacks the required property "location"
    disk: {type: BlockStorage}
    dbms:
      type: DBMS
      properties:
        root_password: 123456 #! put it in quotes
        port: {get_input: port} #! no input "port"
      requirements:
        - host: server
        - host: server #! more targets of "host" than the 1
        - backup: server #! no requirement "backup"
    database: #! lacks the required property "name"
      type: Database
      properties:
        user: {get_property: [SELF, password]}
        password: {concat: [{get_property: [database, user]}, x]} #! database.user -> database.password -> database.user
        port: {get_property: [HOST, prt]} #! did you mean "port"
      requirements:
        - host: dbms
    site:
      type: WebApplication
      requirements:
        - host: server #! needs a node of type tosca.nodes.WebServer
        - dependency: {node: disk, relationship: ConnectsTo} #! can lead only to tosca.capabilities.Endpoint
        - dependency: {node: disk, capability: socket} #! no capability "socket"
      interfaces:
        Standart: {create: a.sh} #! did you mean "Standard"
        Standard:
          create:
            inputs:
              a: {get_attribute: [TARGET, state]} #! TARGET has no meaning here
              b: {get_property: [server, private_address]} #! use get_attribute
              c: {get_artifact: [SELF, code]} #! no artifact "code"
              d: {token: [a.b, ., 2]} #! no token with the index 2
              e: {join: [a, b]} #! argument 1 of join
            outputs:
              url: [SELF, url] #! no attribute "url"
    first: {type: Root, requirements: [dependency: second]} #! first -> second -> first
    second: {type: Root, requirements: [dependency: first]}
    twin: {copy: twin, type: Root} #! a copy of itself
  groups:
    all:
      type: Machines
      members:
        - disk #! is only for tosca.nodes.Compute
        - ghost #! no node template "ghost"
  policies:
    - near: {type: Placement, targets: [none]} #! no node template or group "none"
  workflows:
    restart:
      steps:
        stop: #! stop -> start -> stop
          target: dbms
          activities: [call_operation: Standard.halt] #! no operation "Standard.halt"
          on_success: [start]
        start:
          target: dbms
          activities: [inline: warm] #! no workflow "warm"
          on_success: [stop, finish] #! no step "finish"
  substitution_mappings:
    node_type: Database
    capabilities:
      database_endpoint: [server, os] #! cannot take the place of tosca.capabilities.Endpoint.Database
  outputs:
    nothing: {description: empty} #! lacks "value"
