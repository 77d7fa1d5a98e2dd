tosca_definitions_version: tosca_simple_yaml_1_3

interface_types:
  example.interfaces.Manage:
    derived_from: tosca.interfaces.Root
    operations:
      restock:
        description: Add ten of each product

relationship_types:
  example.relationships.UsesDatabase:
    derived_from: tosca.relationships.ConnectsTo
    interfaces:
      Configure:
        inputs:
          name: {type: string, default: {get_property: [TARGET, name]}}
          user: {type: string, default: {get_property: [TARGET, user]}}
          password: {type: string, default: {get_property: [TARGET, password]}}
        operations:
          post_configure_source:
            implementation: scripts/shop-connect.sh
            inputs:
              address: {type: string, default: {get_attribute: [TARGET, database_endpoint, ip_address]}}

node_types:
  example.nodes.Apache:
    derived_from: tosca.nodes.WebServer
    metadata: {lipari.check: "80"}
    interfaces:
      Standard:
        operations:
          create: scripts/apache-create.sh
          start: scripts/apache-start.sh
          stop: scripts/apache-stop.sh

  example.nodes.PhpApplication:
    derived_from: tosca.nodes.WebApplication
    metadata: {lipari.check: "http://127.0.0.1/"}
    properties:
      title: {type: string}
    requirements:
      - database:
          capability: tosca.capabilities.Endpoint.Database
          relationship: example.relationships.UsesDatabase
    interfaces:
      Standard:
        operations:
          configure:
            implementation: scripts/shop-configure.sh
            inputs:
              title: {type: string, default: {get_property: [SELF, title]}}
          start: scripts/shop-start.sh
          stop: scripts/shop-stop.sh

  example.nodes.MySQL:
    derived_from: tosca.nodes.DBMS
    metadata: {lipari.data: /var/lib/mysql, lipari.check: "3306"}
    attributes:
      version: {type: string}
    interfaces:
      Standard:
        operations:
          create:
            implementation: scripts/mysql-create.sh
            outputs:
              version: [SELF, version]
          start: scripts/mysql-start.sh
          stop: scripts/mysql-stop.sh

  example.nodes.MySQLDatabase:
    derived_from: tosca.nodes.Database
    properties:
      name: {type: string, constraints: [{pattern: '[a-z][a-z0-9_]*'}]}
      user: {type: string, constraints: [{pattern: '[a-z][a-z0-9_]*'}]}
    interfaces:
      Standard:
        inputs:
          name: {type: string, default: {get_property: [SELF, name]}}
        operations:
          create:
            implementation: scripts/database-create.sh
            inputs:
              schema: {type: string, default: {get_artifact: [SELF, schema]}}
          configure:
            implementation: scripts/database-configure.sh
            inputs:
              user: {type: string, default: {get_property: [SELF, user]}}
              password: {type: string, default: {get_property: [SELF, password]}}
      Manage:
        type: example.interfaces.Manage
        operations:
          restock:
            implementation: scripts/database-restock.sh
            inputs:
              name: {type: string, default: {get_property: [SELF, name]}}
