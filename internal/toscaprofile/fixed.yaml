artifact_types:
  lipari.artifacts.Component:
    derived_from: tosca.artifacts.Root
    description: The folder of the node's component, which is used in place of the catalog's.
  lipari.artifacts.Files:
    derived_from: tosca.artifacts.Deployment
    description: A folder, a ZIP archive or one file, for the property of the same name.

data_types:
  lipari.datatypes.Host:
    derived_from: tosca.datatypes.Root
    properties:
      host: {type: string, description: The destination as ssh takes it.}
      address: {type: string, required: false}
      zone: {type: string, required: false}
      cost: {type: float, required: false}

policy_types:
  lipari.policies.Apart:
    derived_from: tosca.policies.Placement
    description: No two of its targets share a machine.
  lipari.policies.Together:
    derived_from: tosca.policies.Placement
    description: Its other targets run wherever the first does.
  lipari.policies.Rule:
    derived_from: tosca.policies.Placement
    description: A formula that the placement must meet.
    properties:
      formula: {type: string}
  lipari.policies.Survive:
    derived_from: tosca.policies.Placement
    description: The loss that the deployment must outlast.
    properties:
      loss: {type: string, constraints: [{valid_values: [machine, zone]}]}
  lipari.policies.Budget:
    derived_from: tosca.policies.Placement
    description: The most that the machines may cost.
    properties:
      monthly: {type: float, constraints: [{greater_than: 0.0}]}
  lipari.policies.AllowClearText:
    derived_from: tosca.policies.Placement
    description: Lets machines on different targets connect to each other.
  lipari.policies.Scheduling:
    derived_from: tosca.policies.Root
    description: A scheduling script for functions, and what must be true of it.
    properties:
      text: {type: string, description: 'What a design has under "policy".'}
  lipari.policies.Settings:
    derived_from: tosca.policies.Root
    description: The keys of a design that TOSCA has no word for, such as domain, volume and backups.
    properties:
      text: {type: string, description: A design that has only those keys.}
  lipari.policies.AutomaticRepair:
    derived_from: tosca.policies.Root
    description: Lets a process that watches the deployment repair it unasked.

capability_types:
  lipari.Hosting:
    derived_from: tosca.capabilities.Container
  lipari.Invocation:
    derived_from: tosca.capabilities.Endpoint
    description: Can be called by events.

relationship_types:
  lipari.relationships.Binding:
    derived_from: tosca.relationships.ConnectsTo
    properties:
      alias: {type: string, required: false, description: "Its name, where a node may have many. By default that of the other node."}
  lipari.relationships.Event:
    derived_from: lipari.relationships.Binding
    description: Joins a source of events and what they call, in either direction.

interface_types:

node_types:
  lipari.Target:
    derived_from: tosca.nodes.Root
    description: Where machines and managed services come from.
    properties:
      name: {type: string, required: false, description: What Lipari calls the target.}
    capabilities:
      host: {type: lipari.Hosting}
  lipari.Machine:
    derived_from: tosca.nodes.Compute
    description: A Compute node that can say which target it comes from.
    requirements:
      - host: {capability: lipari.Hosting, relationship: tosca.relationships.HostedOn, occurrences: [0, 1]}
  lipari.Service:
    derived_from: tosca.nodes.Root
    description: A node that one of Lipari's components deploys.
    requirements:
      - host: {capability: lipari.Hosting, relationship: tosca.relationships.HostedOn, occurrences: [0, 1]}
