# The normative types of the Simple Profile in YAML 1.3. Where 1.0 to 1.2 ask less, so does this file,
# so that one set serves all four.
tosca_definitions_version: tosca_simple_yaml_1_3

dsl_definitions:
  - &text {type: string, required: false}
  - &texts {type: list, required: false, entry_schema: string}
  - &port {type: PortDef, required: false}
  - &ports {type: range, required: false, constraints: [in_range: [1, 65535]]}
  - &size {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB]}
  - &credential {type: Credential, required: false}
  - &identity
    tosca_id: {type: string}
    tosca_name: {type: string}
    state: {type: string, default: initial}

data_types:
  tosca.datatypes.Root: {}
  tosca.datatypes.json: {derived_from: string}
  tosca.datatypes.xml: {derived_from: string}
  tosca.datatypes.Credential:
    derived_from: Root
    properties:
      protocol: *text
      token_type: {type: string, default: password}
      token: {type: string}
      keys: {type: map, required: false, entry_schema: string}
      user: *text
  tosca.datatypes.TimeInterval:
    derived_from: Root
    properties: {start_time: {type: timestamp}, end_time: {type: timestamp}}
  tosca.datatypes.network.NetworkInfo:
    derived_from: Root
    properties: {network_name: *text, network_id: *text, addresses: *texts}
  tosca.datatypes.network.PortInfo:
    derived_from: Root
    properties: {port_name: *text, port_id: *text, network_id: *text, mac_address: *text, addresses: *texts}
  tosca.datatypes.network.PortDef: {derived_from: integer, constraints: [in_range: [1, 65535]]}
  tosca.datatypes.network.PortSpec:
    derived_from: Root
    properties:
      protocol: {type: string, default: tcp, constraints: [valid_values: [udp, tcp, igmp]]}
      source: *port
      source_range: *ports
      target: *port
      target_range: *ports

artifact_types:
  tosca.artifacts.Root: {}
  tosca.artifacts.File: {derived_from: Root}
  tosca.artifacts.template: {derived_from: Root}
  tosca.artifacts.Deployment: {derived_from: Root}
  tosca.artifacts.Deployment.Image: {derived_from: Deployment}
  tosca.artifacts.Deployment.Image.VM: {derived_from: Deployment.Image}
  tosca.artifacts.Implementation: {derived_from: Root}
  tosca.artifacts.Implementation.Bash: {derived_from: Implementation, mime_type: application/x-sh, file_ext: [sh]}
  tosca.artifacts.Implementation.Python: {derived_from: Implementation, mime_type: application/x-python, file_ext: [py]}

capability_types:
  tosca.capabilities.Root: {}
  tosca.capabilities.Node: {derived_from: Root}
  tosca.capabilities.Container: {derived_from: Root}
  tosca.capabilities.Attachment: {derived_from: Root}
  tosca.capabilities.Network: {derived_from: Root, properties: {name: *text}}
  tosca.capabilities.Storage: {derived_from: Root, properties: {name: *text}}
  tosca.capabilities.network.Bindable: {derived_from: Node}
  tosca.capabilities.network.Linkable: {derived_from: Node}
  tosca.capabilities.Compute:
    derived_from: Container
    properties:
      name: *text
      num_cpus: {type: integer, required: false, constraints: [greater_or_equal: 1]}
      cpu_frequency: {type: scalar-unit.frequency, required: false, constraints: [greater_or_equal: 0.1 GHz]}
      disk_size: *size
      mem_size: *size
  tosca.capabilities.OperatingSystem:
    derived_from: Root
    properties: {architecture: *text, type: *text, distribution: *text, version: {type: version, required: false}}
  tosca.capabilities.Scalable:
    derived_from: Root
    properties:
      min_instances: {type: integer, default: 1}
      max_instances: {type: integer, default: 1}
      default_instances: {type: integer, required: false}
  tosca.capabilities.Endpoint:
    derived_from: Root
    attributes: {ip_address: {type: string}}
    properties:
      protocol: {type: string, default: tcp}
      port: *port
      secure: {type: boolean, required: false, default: false}
      url_path: *text
      port_name: *text
      network_name: {type: string, required: false, default: PRIVATE}
      initiator: {type: string, required: false, default: source, constraints: [valid_values: [source, target, peer]]}
      ports: {type: map, required: false, entry_schema: PortSpec, constraints: [min_length: 1]}
  tosca.capabilities.Endpoint.Database: {derived_from: Endpoint}
  tosca.capabilities.Endpoint.Admin:
    derived_from: Endpoint
    properties: {secure: {default: true, constraints: [equal: true]}}
  tosca.capabilities.Endpoint.Public:
    derived_from: Endpoint
    properties:
      network_name: {default: PUBLIC, constraints: [equal: PUBLIC]}
      floating: {type: boolean, default: false}
      dns_name: *text

interface_types:
  tosca.interfaces.Root: {}
  tosca.interfaces.node.lifecycle.Standard:
    derived_from: Root
    operations: {create: {}, configure: {}, start: {}, stop: {}, delete: {}}
  tosca.interfaces.relationship.Configure:
    derived_from: Root
    operations:
      pre_configure_source: {}
      pre_configure_target: {}
      post_configure_source: {}
      post_configure_target: {}
      add_target: {}
      add_source: {}
      target_changed: {}
      remove_target: {}
      remove_source: {}

relationship_types:
  tosca.relationships.Root: {attributes: *identity, interfaces: {Configure: {type: Configure}}}
  tosca.relationships.DependsOn: {derived_from: Root, valid_target_types: [Node]}
  tosca.relationships.HostedOn: {derived_from: Root, valid_target_types: [Container]}
  tosca.relationships.ConnectsTo: {derived_from: Root, valid_target_types: [Endpoint], properties: {credential: *credential}}
  tosca.relationships.RoutesTo: {derived_from: ConnectsTo}
  tosca.relationships.network.LinksTo: {derived_from: DependsOn, valid_target_types: [Linkable]}
  tosca.relationships.network.BindsTo: {derived_from: DependsOn, valid_target_types: [Bindable]}
  tosca.relationships.AttachesTo:
    derived_from: Root
    valid_target_types: [Attachment]
    attributes: {device: {type: string}}
    properties: {location: {type: string, constraints: [min_length: 1]}, device: *text}

node_types:
  tosca.nodes.Root:
    attributes: *identity
    capabilities: {feature: Node}
    interfaces: {Standard: {type: Standard}}
    requirements: [dependency: {capability: Node, node: Root, relationship: DependsOn, occurrences: [0, UNBOUNDED]}]
  tosca.nodes.Abstract.Compute: {derived_from: Root, capabilities: {host: Compute}}
  tosca.nodes.Compute:
    derived_from: Abstract.Compute
    attributes:
      private_address: {type: string}
      public_address: {type: string}
      networks: {type: map, entry_schema: NetworkInfo}
      ports: {type: map, entry_schema: PortInfo}
    capabilities:
      host: {type: Compute, valid_source_types: [SoftwareComponent]}
      os: OperatingSystem
      endpoint: Endpoint.Admin
      scalable: Scalable
      binding: Bindable
    requirements: [local_storage: {capability: Attachment, node: BlockStorage, relationship: AttachesTo, occurrences: [0, UNBOUNDED]}]
  tosca.nodes.SoftwareComponent:
    derived_from: Root
    properties: {component_version: {type: version, required: false}, admin_credential: *credential}
    requirements: [host: {capability: Compute, node: Compute, relationship: HostedOn}]
  tosca.nodes.WebServer:
    derived_from: SoftwareComponent
    capabilities:
      data_endpoint: Endpoint
      admin_endpoint: Endpoint.Admin
      host: {type: Compute, valid_source_types: [WebApplication]}
  tosca.nodes.WebApplication:
    derived_from: Root
    properties: {context_root: *text}
    capabilities: {app_endpoint: Endpoint}
    requirements: [host: {capability: Compute, node: WebServer, relationship: HostedOn}]
  tosca.nodes.DBMS:
    derived_from: SoftwareComponent
    properties: {root_password: *text, port: {type: integer, required: false}}
    capabilities: {host: {type: Compute, valid_source_types: [Database]}}
  tosca.nodes.Database:
    derived_from: Root
    properties: {name: {type: string}, port: {type: integer, required: false}, user: *text, password: *text}
    capabilities: {database_endpoint: Endpoint.Database}
    requirements: [host: {capability: Compute, node: DBMS, relationship: HostedOn}]
  tosca.nodes.Abstract.Storage:
    derived_from: Root
    properties: {name: *text, size: {type: scalar-unit.size, default: 0 MB, constraints: [greater_or_equal: 0 MB]}}
  tosca.nodes.Storage.ObjectStorage:
    derived_from: Abstract.Storage
    properties: {name: {required: true}, maxsize: *size}
    capabilities: {storage_endpoint: Endpoint}
  tosca.nodes.Storage.BlockStorage:
    derived_from: Abstract.Storage
    properties: {size: {default: 1 MB, constraints: [greater_or_equal: 1 MB]}, volume_id: *text, snapshot_id: *text}
    capabilities: {attachment: Attachment}
  tosca.nodes.Container.Runtime:
    derived_from: SoftwareComponent
    capabilities: {host: {type: Compute, valid_source_types: [Container.Application]}, scalable: Scalable}
  tosca.nodes.Container.Application:
    derived_from: Root
    requirements:
      - host: {capability: Compute, node: Container.Runtime, relationship: HostedOn}
      - storage: {capability: Storage, occurrences: [0, 1]}
      - network: {capability: Endpoint, occurrences: [0, 1]}
  tosca.nodes.LoadBalancer:
    derived_from: Root
    properties: {algorithm: *text}
    capabilities: {client: {type: Endpoint.Public, occurrences: [0, UNBOUNDED]}}
    requirements: [application: {capability: Endpoint, relationship: RoutesTo, occurrences: [0, UNBOUNDED]}]
  tosca.nodes.network.Network:
    derived_from: Root
    attributes: {segmentation_id: {type: string}}
    capabilities: {link: Linkable}
    properties:
      ip_version: {type: integer, required: false, default: 4, constraints: [valid_values: [4, 6]]}
      dhcp_enabled: {type: boolean, required: false, default: true}
      cidr: *text
      start_ip: *text
      end_ip: *text
      gateway_ip: *text
      network_name: *text
      network_id: *text
      network_type: *text
      physical_network: *text
      segmentation_id: *text
  tosca.nodes.network.Port:
    derived_from: Root
    attributes: {ip_address: {type: string}}
    properties:
      order: {type: integer, default: 0, constraints: [greater_or_equal: 0]}
      is_default: {type: boolean, required: false, default: false}
      ip_address: *text
      ip_range_start: *text
      ip_range_end: *text
    requirements:
      - link: {capability: Linkable, relationship: LinksTo}
      - binding: {capability: Bindable, relationship: BindsTo}

group_types:
  tosca.groups.Root: {interfaces: {Standard: {type: Standard}}}

policy_types:
  tosca.policies.Root: {}
  tosca.policies.Placement: {derived_from: Root}
  tosca.policies.Scaling: {derived_from: Root}
  tosca.policies.Update: {derived_from: Root}
  tosca.policies.Performance: {derived_from: Root}
