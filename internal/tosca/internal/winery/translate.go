// Package winery reads TOSCA 1.0 in XML, with the extensions of the Winery editor, and words it in
// the grammar of the Simple Profile. Types are named "{namespace}name", and positions stay the XML's.
package winery

import (
	"context"
	"fmt"
	"net/url"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// A Translation is a template, with all the types that it uses, as one document.
type Translation struct {
	Root model.Value
	// Files are those that the positions name, the entry first.
	Files []*source.File
	// Problems are those found so far. A type that is missing is left for the resolver to report.
	Problems   diag.List
	Unmodelled []model.Feature
}

type key struct{ element, name string }

type translator struct {
	ctx           context.Context
	remoteImports bool
	problems      diag.List
	unmodelled    []model.Feature
	files         []*source.File
	loaded        map[source.Key]bool

	// definitions holds what the files define, and implementations those by the type that they are for.
	definitions, implementations map[key]*element
	// wanted lists the types to translate, and seen holds those that have been listed.
	wanted []*element
	seen   map[*element]bool
	inputs table
	// values counts what has been made, since one definition can be used many times.
	values int
}

// Translate reads the entry, what it imports, and what it uses from the folders.
func Translate(ctx context.Context, entry *source.File, folders []*source.File, remoteImports bool) (Translation, error) {
	t := &translator{
		ctx: ctx, remoteImports: remoteImports, loaded: map[source.Key]bool{}, seen: map[*element]bool{},
		definitions: map[key]*element{}, implementations: map[key]*element{},
	}
	root := t.load(entry, diag.Position{File: entry.Name})
	if root == nil {
		return Translation{}, t.problems.Err()
	}
	if err := t.search(folders); err != nil {
		return Translation{}, err
	}
	document := table{at: root.at}
	document.setText(root.at, "tosca_definitions_version", model.XML)
	for i, service := range root.all("ServiceTemplate") {
		if i > 0 {
			t.leaveOut(service, "a further service template")
			continue
		}
		t.service(&document, service)
	}
	for _, definition := range root.children {
		if sections[definition.name.Local] != "" {
			t.want(definition)
		}
	}
	t.translateTypes(&document)
	if t.values > model.MaxValues {
		return Translation{}, diag.Error(root.at, fmt.Sprintf("with its references written out, the template is past the limit of %d values", model.MaxValues), "")
	}
	return Translation{document.value(), t.files, t.problems, t.unmodelled}, nil
}

// load reads a file and its imports, which in XML may form cycles: Winery's always do.
func (t *translator) load(file *source.File, from diag.Position) *element {
	if t.loaded[file.Key()] {
		return nil
	} else if len(t.loaded) > source.MaxFiles {
		t.problems.Add(from, fmt.Sprintf("the imports are past the limit of %d files", source.MaxFiles), "")
		return nil
	}
	t.loaded[file.Key()] = true
	data, err := file.Read(t.ctx)
	var root *element
	if err == nil {
		root, err = parse(file.Name, data)
	}
	if err != nil {
		t.problems = append(t.problems, source.Problems(err, from)...)
		return nil
	}
	t.checkShape(root)
	t.index(file, root, true)
	for _, e := range root.all("Import") {
		if location := e.attribute("location"); e.attribute("importType") == toscaNamespace && location != "" {
			t.follow(file, e, location)
		}
	}
	return root
}

func (t *translator) follow(from *source.File, e *element, location string) {
	decoded, _ := url.PathUnescape(location) // If it is not escaped, the first spelling is the one.
	file := from.Beside(location)
	switch {
	case file == nil || !file.Remote():
		if file = from.Find(location, decoded, "/"+decoded); file == nil || decoded == "" {
			t.problems.Add(e.at, "cannot find the imported file "+diag.Quote(location), "a path is taken from the folder of the file that imports it")
			return
		}
	case !t.remoteImports:
		t.problems.Add(e.at, "this import is remote, and remote imports are off", "save the file beside the template, or pass --remote-imports")
		return
	}
	t.load(file, e.at)
}

// search indexes the folders. What is wrong with a definition there is reported only if it is used.
func (t *translator) search(folders []*source.File) error {
	files, err := source.Search(folders)
	for _, file := range files {
		if t.loaded[file.Key()] || t.ctx.Err() != nil {
			continue
		}
		if data, err := file.Read(t.ctx); err == nil && source.IsXML(data) {
			if root, err := parse(file.Name, data); err == nil {
				t.index(file, root, false)
			}
		}
	}
	return err
}

func (t *translator) index(file *source.File, root *element, imported bool) {
	t.files = append(t.files, file)
	for _, e := range root.children {
		if e.name.Space != toscaNamespace || shapes[e.name.Local].attributes == "" {
			continue
		}
		name := key{e.name.Local, e.identity()}
		if first := t.definitions[name]; first == nil {
			t.definitions[name] = e
		} else if imported && first.at.File == e.at.File {
			t.problems.Add(e.at, fmt.Sprintf("%s is already defined on line %d", diag.Quote(localName(name.name)), first.at.Line), "")
		}
		for kind, attribute := range map[string]string{"NodeType": "nodeType", "RelationshipType": "relationshipType"} {
			implemented, _ := e.reference(attribute)
			if name := (key{kind, implemented}); e.name.Local == kind+"Implementation" && e.attribute("abstract") != "yes" && t.implementations[name] == nil {
				t.implementations[name] = e
			}
		}
	}
}

func (t *translator) reference(e *element, attribute string) string {
	name, declared := e.reference(attribute)
	if !declared {
		t.problems.Add(e.at, "the prefix in "+diag.Quote(e.attribute(attribute))+" is not declared", "declare it with xmlns")
	}
	return name
}

// definition returns what an attribute refers to. It reports it if that is missing.
func (t *translator) definition(kind string, e *element, attribute string) *element {
	name := t.reference(e, attribute)
	found := t.definitions[key{kind, name}]
	if found == nil && name != "" {
		t.problems.Add(e.at, fmt.Sprintf("there is no %s %s in the namespace %.200s", kind, diag.Quote(localName(name)), name[1:max(len(name)-len(localName(name))-1, 1)]),
			"define it, import it, or name its repository with --type-path")
	} else if found != nil && !t.seen[found] {
		t.seen[found] = true
		t.checkShape(found)
	}
	return found
}

// baseTypes are those that OpenTOSCA builds on, with what they are in the Simple Profile.
var baseTypes = map[string]string{
	qualify(baseNamespace, "HostedOn"):       "tosca.relationships.HostedOn",
	qualify(baseNamespace, "ConnectsTo"):     "tosca.relationships.ConnectsTo",
	qualify(baseNamespace, "DependsOn"):      "tosca.relationships.DependsOn",
	qualify(baseNamespace, "ScriptArtifact"): "tosca.artifacts.Implementation.Bash",
}

// typeName returns the name of the type in an attribute, and sees that the type is translated.
func (t *translator) typeName(kind string, e *element, attribute string) string {
	name := t.reference(e, attribute)
	if definition := t.definitions[key{kind, name}]; definition != nil {
		t.want(definition)
	} else if base := baseTypes[name]; base != "" {
		return base
	}
	return name
}

func (t *translator) want(definition *element) {
	if !t.seen[definition] {
		t.seen[definition], t.wanted = true, append(t.wanted, definition)
		t.checkShape(definition)
	}
}

func (t *translator) leaveOut(e *element, what string) {
	if e != nil {
		t.unmodelled = append(t.unmodelled, model.Feature{At: e.at, What: what})
	}
}
