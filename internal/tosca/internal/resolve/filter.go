package resolve

import (
	"iter"
	"slices"
	"strings"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	filterKeys           = keys("properties capabilities", "", "")
	capabilityFilterKeys = keys("properties", "", "")
)

// filtered is what is known of the nodes that a filter chooses among. Each type may be nil.
type filtered struct {
	node, capability *typeDef
	capabilityName   string
	// related means that the filter is a requirement's, where SELF is the relationship.
	related bool
	// closed means that the node type is exact, so a property that it lacks is a fault.
	closed bool
}

// owner returns the type that defines the properties of a capability, or of the node for "". It may be nil.
func (f filtered) owner(capability string) *typeDef {
	if capability == "" {
		return f.node
	}
	if f.node != nil {
		for _, d := range f.node.capabilities {
			if d.name.Text == capability || d.Is(capability) {
				return &d.typeDef
			}
		}
	}
	if f.capability != nil && (capability == f.capabilityName || f.capability.Is(capability)) {
		return f.capability
	}
	return nil
}

func (f filtered) schema(capability, property string) *model.Schema {
	if t := f.owner(capability); t != nil && t.properties.Get(property) != nil {
		return t.properties.Get(property).Schema
	}
	return nil
}

// filter reads a node filter, or returns nil.
func (u *unit) filter(i item, about filtered) *model.Filter {
	if !i.Given() {
		u.expect(i, model.Map)
		return nil
	}
	f := &model.Filter{At: i.key.At}
	if u.two {
		for _, condition := range conjuncts(u.condition(i)) {
			f.Conditions = append(f.Conditions, u.filterCondition(condition, about))
		}
		return f
	}
	b := u.block(i, filterKeys)
	f.Conditions = u.propertyFilters(b.get("properties"), "", about)
	for entry := range u.listOrMap(b.get("capabilities")) {
		name := entry.key.Text
		if about.owner(name) == nil {
			if t := u.normative.own[typeName{capabilityKind, name}]; t != nil {
				name = u.lookup(capabilityKind, name).Name
			}
		}
		if about.closed && about.owner(name) == nil {
			u.unknown(entry.key, about.node.Name+" has no capability", about.node.capabilityNames)
		}
		f.Conditions = append(f.Conditions, u.propertyFilters(u.block(entry, capabilityFilterKeys).get("properties"), name, about)...)
	}
	return f
}

// listOrMap yields the entries of a sequence, or of the map that people write in its place.
func (u *unit) listOrMap(i item) iter.Seq[item] {
	if i.Kind == model.Map && !u.two {
		return u.entries(i)
	}
	return u.sequence(i)
}

func (u *unit) propertyFilters(list item, capability string, about filtered) (conditions []model.Condition) {
	for entry := range u.listOrMap(list) {
		if t := about.owner(capability); about.closed && t != nil && !t.broken && t.properties.Get(entry.key.Text) == nil {
			u.unknown(entry.key, t.Name+" has no property", t.properties.Names)
		}
		for clause := range u.oneOrMore(entry) {
			for _, c := range u.clauses(clause, about.schema(capability, entry.key.Text)) {
				conditions = append(conditions, model.Condition{Capability: capability, Property: entry.key.Text, Constraint: c})
			}
		}
	}
	return conditions
}

// filterCondition words a condition of TOSCA 2.0 as one on a single property, where it is that simple.
func (u *unit) filterCondition(condition value, about filtered) model.Condition {
	subject, c, ok := simplify(condition)
	if !ok || subject.Text != "get_property" || len(subject.Items) == 0 || !(value{Kind: model.List, Items: subject.Items}).Constant() {
		return model.Condition{Constraint: expression(condition)}
	}
	path := namesOf(subject.Items, func(v value) string { return v.Text })
	node := []string{"SELF"}
	if about.related {
		node = append(node, "TARGET")
	}
	result, lead := model.Condition{Property: path[len(path)-1], Constraint: c}, path[:len(path)-1]
	switch {
	case slices.Equal(lead, node):
	case len(lead) == len(node)+2 && slices.Equal(lead[:len(node)+1], append(node, "CAPABILITY")):
		result.Capability = lead[len(lead)-1]
	case strings.Join(lead, " ") == "SELF CAPABILITY" && about.capabilityName != "":
		result.Capability = about.capabilityName
	case strings.Join(lead, " ") == "SELF CAPABILITY" && about.capability != nil:
		result.Capability = about.capability.Name
	default:
		return model.Condition{Constraint: expression(condition)}
	}
	if c.Operator == condition.Text {
		result.Operands = u.operands(about.schema(result.Capability, result.Property), c.Operands, model.Exact)
	}
	return result
}

func bothFilters(a, b *model.Filter) *model.Filter {
	if a == nil {
		return b
	} else if b != nil {
		a.Conditions = append(a.Conditions, b.Conditions...)
	}
	return a
}
