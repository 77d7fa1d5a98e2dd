// Package toscaexport writes a design as a TOSCA 1.3 archive, with its components and its code.
package toscaexport

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

const entryFile = "service.yaml"

// Archive returns the CSAR of a resolved design, and the inputs that stand for the secrets which it
// leaves out. The same design always gives the same bytes.
func Archive(t *topology.Topology, values *filler.Values) (csar []byte, secrets []string, err error) {
	e := &export{Topology: t, values: values, files: map[string][]byte{}}
	for _, s := range t.Services {
		if !slices.Contains(e.components, s.Component) {
			e.components = append(e.components, s.Component)
			for path, content := range s.Component.Files {
				e.files[componentFolder(s.Component)+"/"+path] = content
			}
		}
	}
	e.files[entryFile], e.files[toscaprofile.File] = e.serviceTemplate(), toscaprofile.Text(e.components)
	e.files["TOSCA-Metadata/TOSCA.meta"] = []byte("TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 1.1\nCreated-By: Lipari\nEntry-Definitions: " + entryFile + "\n")
	if err := e.problems.Err(); err != nil {
		return nil, nil, err
	}
	csar, err = zipped(e.files)
	return csar, e.secrets, err
}

type export struct {
	*topology.Topology
	values     *filler.Values
	components []*knowledgebase.Component
	files      map[string][]byte
	// secrets names the inputs that were added.
	secrets  []string
	problems diag.List
}

func componentFolder(c *knowledgebase.Component) string { return "components/" + c.Name }

func zipped(files map[string][]byte) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		entry, err := w.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

// lines are those of a block of YAML.
type lines []string

func (l *lines) add(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

// nest adds a key with the lines under it, unless there are none.
func (l *lines) nest(key string, inner lines) {
	if len(inner) > 0 {
		*l = append(*l, key+":")
	}
	for _, line := range inner {
		*l = append(*l, "  "+line)
	}
}

// item adds a named item of a list.
func (l *lines) item(name string, inner lines) {
	l.add("- %s:", name)
	for _, line := range inner {
		*l = append(*l, "    "+line)
	}
}

var quote = toscaprofile.Quote

func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (e *export) serviceTemplate() []byte {
	var nodes, body, top lines
	for _, t := range e.Design.AllTargets() {
		nodes.nest(targetNode(t.ID()), target(t))
	}
	for _, s := range e.Services {
		nodes.nest(quote(s.Name), e.node(s))
	}
	body.nest("inputs", e.inputs())
	body.nest("node_templates", nodes)
	body.nest("policies", policies(e.Design, e.settings()))
	body.nest("workflows", workflows(e.Design))
	body.nest("outputs", outputs(e.Design))
	top.add("tosca_definitions_version: tosca_simple_yaml_1_3")
	top.nest("metadata", lines{"template_name: " + quote(e.Design.Name)})
	top.nest("imports", lines{"- " + toscaprofile.File})
	top.nest("topology_template", body)
	return []byte(strings.Join(top, "\n") + "\n")
}
