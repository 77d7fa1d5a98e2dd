tosca_definitions_version: tosca_simple_yaml_1_3
node_type: {} #! did you mean "node_types"
service_template: {} #! write "topology_template"
repositories:
  store: {description: nowhere} #! lacks "url"
data_types:
  Egg: {derived_from: Hen}
  Hen: {derived_from: Egg} #! Egg -> Hen -> Egg
  Port: {derived_from: integer, properties: {a: {type: string}}} #! cannot have properties
  Tree: {properties: {children: {type: list, entry_schema: Tree, required: false}}}
  string: {} #! built-in type
node_types:
  Orphan:
    derived_from: tosca.nodes.Computer #! did you mean "tosca.nodes.Compute"
    properties: {inherited: {default: 1}}
  App:
    version: one #! must be a version
    properties:
      untyped: {default: 1} #! lacks "type"
      size: {type: scalar-unit.size, default: 2 GHz} #! a number with a unit
      name: {type: string, constraints: [{in_range: [a]}]} #! a lower and an upper bound
      flag: {type: boolean, constraints: [{pattern: a}]} #! does not apply
      word: {type: string, constraints: [{pattern: "("}]} #! not a regular expression
      count: {type: integer, constraints: [{atleast: 1}]} #! no constraint "atleast"
      quoted: {type: integer, default: "1"} #! remove the quotes
      when: {type: timestamp, default: yesterday} #! must be a timestamp
      span: {type: range, default: [4, 1]} #! must be a range
      tree: {type: Tree, default: {children: [{child: 1}]}} #! no property "child"
      tree: {type: string} #! is repeated
    capabilities:
      api: {description: untyped} #! lacks "type"
    requirements:
      - store: {node: Compute} #! lacks "capability"
      - peer: {capability: Node, occurrences: [2, 1]} #! must be a range
    interfaces:
      Standard:
        operations:
          begin: start.sh #! no operation "begin"
    artifacts:
      code: {file: a.zip, type: File, repository: elsewhere} #! no repository "elsewhere"
