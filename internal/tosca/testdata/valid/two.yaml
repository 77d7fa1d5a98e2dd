tosca_definitions_version: tosca_2_0
imports:
  - {profile: "org.oasis-open.simple:2.0", namespace: std}
data_types:
  Length: {derived_from: scalar, units: {m: 1}, prefixes: {"": 1, c: 0.01, k: 1000}}
node_types:
  Cable:
    derived_from: std:SoftwareComponent
    properties:
      length: {type: Length}
      price: {type: string}
service_template:
  node_templates:
    server:
      type: std:Compute
      capabilities: {host: {properties: {num_cpus: 2}}}
    cable:
      type: Cable
      properties: {length: 2 km, price: $$5}
      requirements:
        - host: server
    spare:
      type: Cable
      count: 2
      properties: {length: 1 m, price: free}
      requirements:
        - host:
            node_filter:
              $and:
                - $greater_or_equal: [{$get_property: [SELF, CAPABILITY, num_cpus]}, 2]
                - $not: [{$equal: [{$get_property: [SELF, TARGET, CAPABILITY, host, num_cpus]}, 3]}]
  outputs:
    # Each is named for what it must give.
    "2": {$get_property: [cable, RELATIONSHIP, host, 0, CAPABILITY, num_cpus]}
    "$5": {$get_property: [cable, price]}
    "2000.5 m": {$sum: [{$get_property: [cable, length]}, 50 cm]}
    "6 GB": {$product: [2 GB, 3]}
    "3.5": {$quotient: [7, 2]}
    "1": {$remainder: [7, 2]}
    "3": {$round: [3.5]}
    "-4": {$floor: [-3.5]}
    "5": {$length: [héllo]}
    "[1,2,3]": {$union: [[1, 2], [2, 3]]}
    "[2]": {$intersection: [[1, 2], [2, 3]]}
    "[1,1]": {$concat: [[1], [1]]}
    "a-b": {$join: [[a, b], "-"]}
    "80": {$token: ["host:80/x", ":/", 1]}
    "true":
      $and:
        - $has_prefix: [abc, a]
        - $has_suffix: [abc, c]
        - $contains: [[1, 2, 3], [2, 3]]
        - $has_entry: [{a: 1}, 1]
        - $has_all_keys: [{a: 1, b: 2}, [a, b]]
        - $has_any_entry: [[1], [2, 1]]
        - $matches: [abc, ^a.c$]
        - $xor: [true, false]
        - $equal: [{$get_property: [cable, length]}, 200000 cm]
    "false":
      $or:
        - $has_key: [{a: 1}, b]
        - $contains: [[1, 2, 3], [1, 3]]
        - $valid_values: [3, [1, 2]]
        - $less_than: [{$get_property: [cable, length]}, 999 m]
