package resolve

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// A unit is one file of definitions.
type unit struct {
	*resolver
	file    *source.File
	root    block
	dialect string
	// two is set for TOSCA 2.0, and xml for what was translated from XML.
	two, xml bool
	// winery is set for what Winery wrote, which guesses whether to quote a value.
	winery bool

	imports      []imported
	types        []*typeDef
	own, visible map[typeName]*typeDef
	repositories map[string]string
	functions    map[string]*function
}

type imported struct {
	*unit
	prefix string
}

var dialects = []string{"tosca_simple_yaml_1_0", "tosca_simple_yaml_1_1", "tosca_simple_yaml_1_2", "tosca_simple_yaml_1_3", "tosca_2_0"}

var (
	fileKeys = keys("tosca_definitions_version description metadata dsl_definitions repositories imports "+
		"artifact_types data_types capability_types interface_types relationship_types node_types group_types policy_types",
		"topology_template namespace template_name template_author template_version", "service_template profile functions")
	repositoryKeys = keys("url description metadata", "credential", "")
)

// dialectOf also knows the other spellings that the specifications give.
func dialectOf(root value) string {
	text := root.Get("tosca_definitions_version").Text
	if version, ok := strings.CutPrefix(text, "http://docs.oasis-open.org/tosca/ns/simple/yaml/"); ok {
		text = "tosca_simple_yaml_" + strings.ReplaceAll(version, ".", "_")
	}
	if text == "tosca_simple_yaml_1_0_0" {
		return dialects[0]
	}
	return text
}

// parse reads a file of YAML, or returns nil if it is not TOSCA of any known dialect.
func (r *resolver) parse(file *source.File, from diag.Position) *unit {
	data, err := file.Read(r.ctx)
	var root value
	if err == nil && source.IsXML(data) {
		r.fail(from, "a file in YAML cannot import one in XML")
		return nil
	} else if err == nil {
		r.spend(from, len(data))
		root, err = model.ReadYAML(file.Name, data)
	}
	r.problems = append(r.problems, source.Problems(err, from)...)
	version := root.Get("tosca_definitions_version")
	switch {
	case err != nil && !root.Given():
	case !version.Given():
		r.problems.Add(root.At, `"tosca_definitions_version" is missing`, "start the file with it, such as tosca_definitions_version: tosca_simple_yaml_1_3")
	case !slices.Contains(dialects, dialectOf(root)):
		r.problems.Add(version.At, "there is no TOSCA version "+diag.Quote(version.String()), "choose from "+strings.Join(dialects, ", "))
	default:
		return r.newUnit(file, root)
	}
	return nil
}

func (r *resolver) remember(file *source.File) {
	if r.files[file.Name] == nil {
		r.files[file.Name] = file
	}
}

// newUnit notes what a file defines, and reads no definition yet.
func (r *resolver) newUnit(file *source.File, root value) *unit {
	u := &unit{
		resolver: r, file: file, dialect: dialectOf(root), own: map[typeName]*typeDef{}, visible: map[typeName]*typeDef{},
		repositories: map[string]string{}, functions: map[string]*function{},
	}
	u.two, u.xml = u.dialect == "tosca_2_0", u.dialect == model.XML
	u.winery = u.xml || !u.two && path.Ext(file.Name) == ".tosca"
	r.units[file.Key()] = u
	r.remember(file)
	u.root = u.block(item{root, value{At: root.At, Kind: model.String, Text: file.Name}}, fileKeys)
	for k := range kinds {
		for entry := range u.section(u.root.get(kinds[k].section)) {
			if u.winery && strings.HasPrefix(entry.key.Text, "tosca.") && r.normative.own[typeName{kind(k), entry.key.Text}] != nil {
				continue // Winery exports its own copies of the normative types, some of them damaged.
			}
			t := &typeDef{Type: &model.Type{At: entry.key.At, Name: entry.key.Text}, kind: kind(k), unit: u, source: entry}
			if u.xml {
				t.Namespace, t.Name = splitQualified(t.Name)
			}
			u.own[typeName{t.kind, entry.key.Text}], u.types = t, append(u.types, t)
		}
	}
	for entry := range u.section(u.root.get("repositories")) {
		address := entry
		if entry.Kind == model.Map {
			b := u.block(entry, repositoryKeys)
			u.text(b.get("description"))
			u.metadata(b.get("metadata"))
			address, _ = u.require(b, "url")
		}
		u.repositories[entry.key.Text] = u.text(address)
	}
	for entry := range u.section(u.root.get("functions")) {
		u.functions[entry.key.Text] = &function{unit: u, source: entry}
	}
	return u
}

// splitQualified splits "{namespace}name".
func splitQualified(name string) (namespace, local string) {
	if namespace, local, found := strings.Cut(name, "}"); found {
		return strings.TrimPrefix(namespace, "{"), local
	}
	return "", name
}

// checkAll reads every definition in the file, used or not.
func (u *unit) checkAll(entry bool) {
	u.text(u.root.get("description"))
	u.metadata(u.root.get("metadata"))
	if u.two {
		u.checkPreamble()
	}
	for _, t := range u.types {
		if t.kind == dataKind && u.primitive(t.Name) != nil {
			u.fail(t.At, "%s is a built-in type, and cannot be defined again", diag.Quote(t.Name))
		}
		t.link()
	}
	for _, name := range slices.Sorted(maps.Keys(u.functions)) {
		u.functions[name].define()
	}
	u.settle()
	if topology := u.either(u.root, "topology_template", "service_template"); !entry && len(topology.Get("node_templates").Keys) > 0 {
		u.unmodelled(topology.key.At, "the nodes of an imported file")
	}
}

func (u *unit) checkPreamble() {
	if u.root.Keys[0].Text != "tosca_definitions_version" {
		u.fail(u.root.get("tosca_definitions_version").key.At, `"tosca_definitions_version" must be the first key of the file`)
	}
	for entry := range u.entries(u.root.get("dsl_definitions")) {
		if !entry.Given() {
			u.problems.Add(entry.key.At, entry.label()+" has no value", "give it one, or remove it")
		}
	}
	if service := u.root.get("service_template"); u.text(u.root.get("profile")) != "" && service.written() {
		u.problems.Add(service.key.At, "a profile cannot have a service template", "move it to a file that imports the profile")
	}
}

func (u *unit) strictness() model.Strictness {
	switch {
	case u.two:
		return model.Exact
	case u.winery:
		return model.Loose
	}
	return model.Simple
}

// reach calls visit for the unit and all that it imports, until that returns true. It passes the name
// without the prefixes of the imports on the way, and skips those whose prefix the name lacks.
func (u *unit) reach(name string, visit func(from *unit, name string) bool) bool {
	type step struct {
		*unit
		name string
	}
	seen := map[step]bool{}
	var walk func(s step) bool
	walk = func(s step) bool {
		if seen[s] {
			return false
		}
		seen[s] = true
		u.spend(u.root.At, 1+len(s.imports))
		return visit(s.unit, s.name) || slices.ContainsFunc(s.imports, func(i imported) bool {
			if i.prefix == "" {
				return walk(step{i.unit, s.name})
			}
			rest, found := strings.CutPrefix(s.name, i.prefix)
			return found && (strings.HasPrefix(rest, ":") || !s.two && strings.HasPrefix(rest, ".")) && walk(step{i.unit, rest[1:]})
		})
	}
	return walk(step{u, name})
}

// repository returns the address of a repository, and reports one that is not defined.
func (u *unit) repository(name item) (address string) {
	if u.text(name) == "" {
		return ""
	}
	defines := func(from *unit, name string) (found bool) {
		address, found = from.repositories[name]
		return found
	}
	if !u.reach(name.Text, defines) && !slices.ContainsFunc(u.importing, func(from *unit) bool { return defines(from, name.Text) }) {
		u.unknown(name.value, "there is no repository", func() []string { return slices.Collect(maps.Keys(u.repositories)) })
	}
	return address
}
