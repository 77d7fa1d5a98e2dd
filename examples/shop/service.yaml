# A PHP shop and its MySQL-compatible database, on two machines:  lipari up examples/shop
tosca_definitions_version: tosca_simple_yaml_1_3
metadata:
  template_name: shop
imports:
  - types.yaml

topology_template:
  inputs:
    title:
      type: string
      description: What the shop is called.
      default: Island produce
    db_password:
      type: string
      description: The password with which the shop reaches its database.
      metadata: {lipari.generate: "true"}

  node_templates:
    web_shop:
      type: example.nodes.PhpApplication
      properties:
        title: {get_input: title}
      capabilities:
        app_endpoint:
          properties: {protocol: http, port: 80}
      artifacts:
        site: {type: tosca.artifacts.File, file: site, deploy_path: /var/www/shop}
      requirements:
        - host: apache
        - database: product_db

    apache:
      type: example.nodes.Apache
      requirements:
        - host: web_machine

    web_machine:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: {num_cpus: 1, mem_size: 512 MB}

    product_db:
      type: example.nodes.MySQLDatabase
      properties:
        name: shop
        user: shop
        password: {get_input: db_password}
      artifacts:
        schema: {type: tosca.artifacts.File, file: schema.sql}
      requirements:
        - host: mysql

    mysql:
      type: example.nodes.MySQL
      properties:
        port: 3306
      requirements:
        - host: db_machine

    db_machine:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: {num_cpus: 1, mem_size: 1 GB, disk_size: 8 GB}

  workflows:
    # lipari run shop workflows reopen
    reopen:
      steps:
        close:
          target: apache
          activities: [{call_operation: Standard.stop}]
          on_success: [restock]
        restock:
          target: product_db
          activities: [{call_operation: Manage.restock}]
          on_success: [open]
        open:
          target: apache
          activities: [{call_operation: Standard.start}]

  outputs:
    database:
      value: {concat: [{get_attribute: [db_machine, private_address]}, ":", {get_property: [mysql, port]}]}
    server_version:
      value: {get_attribute: [mysql, version]}
