package resolve

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

type kind int

const (
	dataKind kind = iota
	artifactKind
	capabilityKind
	interfaceKind
	relationshipKind
	nodeKind
	groupKind
	policyKind
)

var typeKeys = keys("derived_from version metadata description", "", "")

var kinds = [...]struct {
	noun, section string
	keys          grammar
}{
	{"data type", "data_types", typeKeys.with("properties key_schema entry_schema", "constraints type", "validation data_type units prefixes canonical_unit")},
	{"artifact type", "artifact_types", typeKeys.with("properties mime_type file_ext", "", "")},
	{"capability type", "capability_types", typeKeys.with("properties attributes", "valid_source_types", "valid_source_node_types valid_relationship_types")},
	{"interface type", "interface_types", typeKeys.with("inputs operations notifications", "", "")},
	{"relationship type", "relationship_types", typeKeys.with("properties attributes interfaces", "valid_target_types",
		"valid_capability_types valid_target_node_types valid_source_node_types")},
	{"node type", "node_types", typeKeys.with("properties attributes capabilities requirements interfaces artifacts", "", "")},
	{"group type", "group_types", typeKeys.with("properties attributes members", "interfaces capabilities requirements", "")},
	{"policy type", "policy_types", typeKeys.with("properties targets triggers", "", "")},
}

func (k kind) String() string { return kinds[k].noun }

type typeName struct {
	kind kind
	name string
}

type stage int

const (
	declared stage = iota
	linking
	linked
	defined
)

// features are what types pass on to their heirs and their templates.
type features struct {
	properties, attributes model.Properties
	interfaces             []*interfaceDef
	capabilities           []*capabilityDef
	requirements           []*requirementDef
	artifacts              []*model.Artifact
	triggers               []*model.Trigger
	// Each list of types admits all if it is empty. Members are those of a group, or a policy's targets.
	sourceNodes, targetNodes, targetCapabilities, relationships, members []*model.Type
	// operations is set for an interface type.
	operations *interfaceDef
}

// A typeDef is a type of any kind. Linking finds its parent; defining fills in its features. The two
// are apart because types may name each other in circles, as long as they do not derive so.
type typeDef struct {
	*model.Type
	features
	kind   kind
	unit   *unit
	source item
	body   block
	stage  stage
	parent *typeDef
	depth  int
	// broken means that an ancestor is missing, so that the type may have any feature.
	broken bool
	schema *model.Schema
	scalar *scalarDef
}

func (t *typeDef) link() {
	if t.stage != declared {
		return
	}
	u := t.unit
	t.stage = linking
	source := t.source
	if t.kind == interfaceKind {
		source = u.nestOperations(source, kinds[t.kind].keys)
	}
	t.body = u.block(source, kinds[t.kind].keys)
	t.Description, t.Metadata = u.text(t.body.get("description")), u.metadata(t.body.get("metadata"))
	u.typed(t.body.get("version"), "version")
	from := t.body.get("derived_from")
	if !from.written() && t.kind == dataKind {
		from = t.body.get("type")
	}
	u.deriving = append(u.deriving, t)
	var parent *typeDef
	if len(u.deriving) <= model.MaxDepth {
		parent = u.named(t.kind, from)
	}
	if inherits := u.normative.own[typeName{t.kind, from.Text}]; parent == t && inherits != nil && !u.two {
		parent = inherits // as in "Compute: {derived_from: Compute}"
		parent.link()
	}
	switch {
	case from.Given() && len(u.deriving) > model.MaxDepth, parent != nil && parent.depth >= model.MaxDepth:
		u.fail(from.At, "the types derive from each other past the limit of %d levels", model.MaxDepth)
		t.broken = true
	case parent == nil:
		t.broken = from.Given()
	case parent.stage == linking:
		cycle := append(slices.Clone(u.deriving[slices.Index(u.deriving, parent):]), parent)
		u.fail(from.At, "a type derives from itself: %s", model.Chain(namesOf(cycle, func(t *typeDef) string { return t.Name })))
		t.broken = true
	default:
		t.parent = parent
	}
	// In the Simple Profile, a node or relationship type without a parent derives from the root type.
	if root := u.normative.own[typeName{t.kind, "Root"}]; !from.Given() && !u.two && (t.kind == nodeKind || t.kind == relationshipKind) && t.Name != root.Name {
		root.link()
		t.parent = root
	}
	if t.parent != nil {
		t.Parent, t.depth, t.broken = t.parent.Type, t.parent.depth+1, t.parent.broken
	}
	u.deriving = u.deriving[:len(u.deriving)-1]
	t.stage, u.undefined = linked, append(u.undefined, t)
}

// define fills in the features, once, and returns the type, which may be nil.
func (t *typeDef) define() *typeDef {
	if t == nil || t.stage == defined {
		return t
	}
	t.stage = defined
	if t.parent != nil {
		t.features = t.parent.define().features
	}
	u, b := t.unit, t.body
	if t.kind == dataKind {
		t.defineData()
		return t
	}
	t.properties = u.definitions(b.get("properties"), t.properties, propertyRole, t.broken)
	t.attributes = u.definitions(b.get("attributes"), t.attributes, attributeRole, t.broken)
	t.artifacts = u.artifacts(b.get("artifacts"), t.artifacts)
	t.capabilities = u.capabilityDefinitions(b.get("capabilities"), t.capabilities, t.broken)
	t.requirements = u.requirementDefinitions(b.get("requirements"), t.requirements, t.broken)
	t.interfaces = u.interfaces(b.get("interfaces"), t.interfaces, site{broken: t.broken})
	t.sourceNodes = u.typeList(u.either(b, "valid_source_types", "valid_source_node_types"), t.sourceNodes, nodeKind)
	switch t.kind {
	case artifactKind:
		u.text(b.get("mime_type"))
		u.texts(b.get("file_ext"))
	case capabilityKind:
		t.relationships = u.typeList(b.get("valid_relationship_types"), t.relationships, relationshipKind)
	case interfaceKind:
		t.operations = u.refineInterface(t.operations.clone(), b, site{declaring: true, broken: t.broken})
	case relationshipKind:
		t.defineTargets()
	case groupKind:
		t.members = u.typeList(b.get("members"), t.members, nodeKind)
	case policyKind:
		t.members = u.typeList(b.get("targets"), t.members, nodeKind, groupKind)
		t.triggers = slices.Concat(t.triggers, u.triggers(b.get("triggers")))
	}
	return t
}

func (t *typeDef) defineTargets() {
	u, b := t.unit, t.body
	if u.two {
		t.targetCapabilities = u.typeList(b.get("valid_capability_types"), t.targetCapabilities, capabilityKind)
		t.targetNodes = u.typeList(b.get("valid_target_node_types"), t.targetNodes, nodeKind)
		return
	}
	// The Simple Profile asks for capability types here, but its own examples give node types too.
	t.targetCapabilities = u.typeList(b.get("valid_target_types"), t.targetCapabilities, capabilityKind, nodeKind)
}

// typeOf reads the "type" of a template, with its features and their defaults ready. If there is no
// such type, it returns a stand-in that is broken.
func (u *unit) typeOf(k kind, b block) *typeDef {
	if name, ok := u.require(b, "type"); ok {
		if t := u.named(k, name); t != nil {
			u.settle()
			return t
		}
	}
	return &typeDef{Type: &model.Type{Name: b.Get("type").Text}, kind: k, stage: defined, broken: true}
}

// refines reports a type that takes the place of one from which it does not derive.
func (u *unit) refines(at diag.Position, t *typeDef, inherited *model.Type) {
	if t != nil && inherited != nil && !t.broken && !t.DerivesFrom(inherited) {
		u.fail(at, "%s cannot take the place of %s, since it does not derive from it", t.Name, inherited.Name)
	}
}
