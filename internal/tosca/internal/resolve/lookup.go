package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// lookup returns the type that a name means in this file, linked to its parent, or nil.
func (u *unit) lookup(k kind, name string) *typeDef {
	key := typeName{k, name}
	t, seen := u.visible[key]
	if !seen {
		t = u.search(key)
		u.visible[key] = t
	}
	if t != nil {
		t.link()
	}
	return t
}

func (u *unit) search(key typeName) (t *typeDef) {
	if key.kind == dataKind {
		if t = u.primitive(key.name); t != nil {
			return t
		}
	}
	if u.reach(key.name, func(from *unit, name string) bool {
		t = from.own[typeName{key.kind, name}]
		return t != nil
	}) {
		return t
	}
	if u.xml {
		namespace, local := splitQualified(key.name)
		if key.name = local; namespace != "" && !strings.Contains(local, ".") {
			key.name = namespace + "." + local
		}
	}
	if t = u.normative.own[key]; t != nil && !u.two {
		// Until 1.2, Container has the properties and the uses that Compute has since.
		if t.Name == "tosca.capabilities.Container" && u.dialect < "tosca_simple_yaml_1_3" && !u.xml {
			return u.normative.own[typeName{capabilityKind, "Compute"}]
		}
		return t
	}
	// In the Simple Profile, files use each other's types without importing them.
	if t = u.loose[key]; t != nil && !u.two {
		return t
	}
	for _, name := range slices.Sorted(maps.Keys(u.Profiles)) {
		if profile := u.builtIn(name); profile != nil && profile.own[key] != nil {
			return profile.own[key]
		}
	}
	return u.borrowType(key)
}

// named is lookup for a name that must be that of a type. It returns nil if there is no name.
func (u *unit) named(k kind, name item) *typeDef {
	if !u.expect(name, model.String) {
		return nil
	}
	t := u.lookup(k, name.Text)
	if t == nil {
		u.missing(k, "there is no "+k.String(), name.value)
	}
	return t
}

func (u *unit) missing(k kind, message string, name value) {
	if u.incomplete {
		return
	}
	shown, suggestion := diag.Quote(name.Text), ""
	if namespace, local := splitQualified(name.Text); u.xml && namespace != "" {
		shown = fmt.Sprintf("%s in the namespace %.200s", diag.Quote(local), namespace)
	} else if len(u.problems) < 100 {
		suggestion = diag.Suggest(name.Text, u.known(k))
	}
	switch fault := u.unreadable(name.Text); {
	case fault != "":
		suggestion = "a file on the type path names it and cannot be read: " + fault
	case strings.HasPrefix(suggestion, "did you"):
	case u.two && u.normative.own[typeName{k, name.Text}] != nil:
		suggestion = "TOSCA 2.0 has no normative types, so define it or import the profile " + simpleProfiles[0]
	default:
		suggestion = "define it, import it, or name its repository with --type-path"
	}
	u.problems.Add(name.At, message+" "+shown, suggestion)
}

func (u *unit) known(k kind) (names []string) {
	tables := []map[typeName]*typeDef{u.loose}
	if !u.two {
		tables = append(tables, u.normative.own)
	}
	for _, table := range tables {
		for key := range table {
			if key.kind == k {
				names = append(names, key.name)
			}
		}
	}
	for _, f := range u.typeFilesWith(kinds[k].section) {
		names = append(names, namesOf(f.root.Get(kinds[k].section).Keys, value.String)...)
	}
	if k == dataKind {
		names = append(names, primitives.of(u)...)
	}
	return names
}

// typeList reads a list of types of the given kinds. Without one, the inherited list holds.
func (u *unit) typeList(list item, inherited []*model.Type, of ...kind) []*model.Type {
	if !list.Given() {
		u.expect(list, model.List)
		return inherited
	}
	var types []*model.Type
	for name := range u.items(list) {
		k := of[0]
		if i := slices.IndexFunc(of, func(k kind) bool { return u.lookup(k, name.Text) != nil }); i >= 0 {
			k = of[i]
		}
		t := u.named(k, name)
		if t == nil {
			continue
		}
		if u.two && !among(t.Type, inherited) {
			u.fail(name.At, "%s is not among the types that the parent allows in %s, nor derived from one", diag.Quote(name.Text), list.label())
		}
		types = append(types, t.Type)
	}
	return types
}

// among tells whether a list of allowed types admits one. An empty list admits all.
func among(t *model.Type, allowed []*model.Type) bool {
	return len(allowed) == 0 || slices.ContainsFunc(allowed, t.DerivesFrom)
}

func listTypes(types []*model.Type) string {
	return strings.Join(namesOf(types[:min(len(types), 8)], func(t *model.Type) string { return t.Name }), " or ")
}
