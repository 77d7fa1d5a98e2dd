package design

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/scenario"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A Policy is a scheduling script for functions, and what must be true of it on the design's machines.
type Policy struct {
	// Script is the text, in APP, with one final line end. It is empty if File says where to read it.
	Script, File string
	// Semantics names the platform whose defaults apply, or is empty.
	Semantics string
	// Workers lists the services whose machines take functions. If it is empty, all machines do.
	Workers []PolicyWorker
	// Capacity is that of a worker that has none of its own. If 0, it is the machine's memory in MiB.
	Capacity int
	// Scenario has the functions, controllers and properties, but no workers.
	Scenario scenario.Scenario
	// ScriptAt is where the text starts, or where its file is named.
	ScriptAt diag.Position
}

// A PolicyWorker makes workers of the machines of a service. Capacity may be 0.
type PolicyWorker struct {
	Service  Reference
	Capacity int
}

func readPolicy(n yamlfile.Node, source []byte) *Policy {
	if !n.Written() || !n.Require("give it a script, functions and properties") {
		return nil
	}
	fields := n.Fields("script", "semantics", "workers", "capacity", "functions", "controllers", "properties")
	if n.Kind() != yamlfile.Map {
		return nil
	}
	p := &Policy{
		Semantics: fields.Get("semantics").OneOf("formal", "funless", "openwhisk"),
		Capacity:  fields.Get("capacity").Int(1, scenario.MaxCapacity),
	}
	p.readScript(fields.Get("script"), source)
	for _, item := range fields.Get("workers").Items() {
		var w PolicyWorker
		if item.Kind() == yamlfile.Map {
			worker := item.Fields("service", "capacity")
			item, w.Capacity = worker.Get("service"), worker.Get("capacity").Int(1, scenario.MaxCapacity)
		}
		item.Require("name the service whose machines take functions")
		w.Service = Reference{Name: readName(item), At: item.At}
		p.Workers = append(p.Workers, w)
	}
	p.Scenario.Read(fields)
	return p
}

func (p *Policy) readScript(n yamlfile.Node, source []byte) {
	const advice = `write "script: |" with the script indented below it, or "script: {file: PATH}"`
	p.ScriptAt = n.At
	switch keys := n.Keys(); {
	case len(keys) == 1 && keys[0] == "file":
		file := n.Fields("file").Get("file")
		if p.File, _ = file.Verbatim(); strings.TrimSpace(p.File) == "" {
			file.Fail("the path is empty", "name the file that holds the script")
		}
	case n.Kind() == yamlfile.Scalar && strings.Contains(n.Text(), ":"):
		p.Script = strings.TrimRight(n.Text(), "\n") + "\n"
		if line := n.TextLine(1); line != n.At.Line {
			p.ScriptAt.Line, p.ScriptAt.Column = line, 1+margin(source, line, p.Script)
		}
	case n.Given():
		// Read as a part of the design's YAML, "! tag" would lose its "!".
		n.Fail("the script must be a block of text, or name its file", advice)
	default:
		n.Require(advice)
	}
}

// margin is how far a block of text, which starts on a line of the source, is indented there.
func margin(source []byte, first int, text string) int {
	written := strings.Split(string(source), "\n")[first-1:]
	for i, line := range strings.Split(text, "\n") {
		if line != "" && i < len(written) {
			return max(len(written[i])-len(line), 0)
		}
	}
	return 0
}

// WithScript returns a copy of a design that has a policy, with this text as its script.
func (d *Design) WithScript(script string) *Design {
	changed, p := *d, *d.Policy
	p.Script, p.File = strings.TrimRight(script, "\n")+"\n", ""
	changed.Policy, changed.Source = &p, nil
	return &changed
}

func writePolicy(out *bytes.Buffer, p *Policy) {
	if p == nil {
		return
	}
	lines := p.scriptLines()
	if p.Semantics != "" {
		lines = append(lines, "semantics: "+p.Semantics)
	}
	if len(p.Workers) > 0 {
		lines = append(lines, "workers: ["+join(p.Workers, func(w PolicyWorker) string {
			if w.Capacity == 0 {
				return yamlfile.Quote(w.Service.Name)
			}
			return fmt.Sprintf("{service: %s, capacity: %d}", yamlfile.Quote(w.Service.Name), w.Capacity)
		})+"]")
	}
	if p.Capacity > 0 {
		lines = append(lines, fmt.Sprintf("capacity: %d", p.Capacity))
	}
	out.WriteString("policy:\n")
	for _, line := range append(lines, p.Scenario.Lines()...) {
		if line != "" {
			out.WriteString("  " + line)
		}
		out.WriteByte('\n')
	}
}

func (p *Policy) scriptLines() []string {
	switch {
	case p.File != "":
		return []string{"script: {file: " + yamlfile.Quote(p.File) + "}"}
	case strings.ContainsFunc(p.Script, func(r rune) bool { return r != '\n' && !strconv.IsPrint(r) }):
		return []string{"script: " + yamlfile.Quote(p.Script)}
	}
	lines := []string{"script: |"}
	if strings.TrimSpace(p.Script[:1]) == "" {
		lines[0] += "2" // the first line cannot show the margin
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(p.Script, "\n"), "\n") {
		if line != "" {
			line = "  " + line
		}
		lines = append(lines, line)
	}
	return lines
}
