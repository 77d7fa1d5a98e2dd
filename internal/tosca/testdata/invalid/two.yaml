tosca_definitions_version: tosca_2_0
description: 3 #! must be a string
group_types: #! has no value
data_types:
  Mass: {derived_from: scalar, units: {g: 1, kg: 1000}}
  Odd: {derived_from: scalar, units: {a: 2}} #! must have the multiplier 1
  Span:
    properties: {low: {type: integer}, high: {type: integer}}
    validation: {$less_than: [{$value: [low]}, {$value: [high]}]}
functions:
  double: {signatures: [{arguments: [integer], result: integer}]}
node_types:
  Old: {derived_from: tosca.nodes.Root} #! has no normative types
  Box:
    properties:
      weight: {type: Mass, validation: {$less_than: [$value, 2 kg]}}
      span: {type: Span}
      colour: {type: string, value: red}
      open: {type: boolean}
      least: {type: integer}
      most: {type: integer, validation: {$greater_or_equal: [$value, {$get_property: [SELF, least]}]}}
      label: {type: string, constraints: []} #! write "validation"
      size: {type: integer, validation: {$in_range: [$value, [1, 2]]}} #! no such function
  Crate:
    derived_from: Box
    properties:
      open: {type: string} #! cannot take the place of boolean
      least: {required: false} #! cannot be made optional
service_template:
  inputs:
    count: {type: integer}
  node_templates:
    box:
      type: Box
      count: -1 #! cannot be negative
      properties:
        weight: 2500 g #! must be less than 2 kg
        span: {low: 2, high: 1} #! must pass its validation
        colour: blue #! has a fixed value
        open: yes #! must be true or false
        least: 5
        most: 4 #! must pass its validation
        label: {$get_input: count} #! this function gives integer
        size: {$double: [a]} #! fit no signature
