// Package policygate words a design's policy and its solved machines for the policy checker.
package policygate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/scenario"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// Load returns the design with its script written into it, so that what is stored is what was
// verified. Only a local design may name a file that is not enclosed.
func Load(d *design.Design, local bool) (*design.Design, error) {
	p := d.Policy
	if p == nil {
		return d, nil
	}
	if p.File != "" {
		var err error
		if d, err = inline(d, local); err != nil {
			return nil, err
		}
	}
	_, err := Script(d.Policy)
	return d, err
}

// inline returns the design with the text of its script in place of the file's name.
func inline(d *design.Design, local bool) (*design.Design, error) {
	p, path := d.Policy, d.Policy.File
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(d.File), path)
	}
	script, enclosed := d.Enclosed().Files[p.File]
	data := script.Content
	switch {
	case local:
		var err error
		if data, err = yamlfile.ReadFile(path, design.MaxFileSize); err == nil {
			data, err = yamlfile.Decode(path, data)
		}
		if err != nil {
			return nil, err
		}
	case !enclosed:
		return nil, diag.Error(p.ScriptAt, "a design that is not a file on this host cannot read its script from a file", `put the script itself under "script: |"`)
	}
	d = d.WithScript(string(data))
	d.Policy.ScriptAt = diag.Position{File: path, Line: 1, Column: 1}
	if len(d.Marshal()) > design.MaxFileSize {
		return nil, diag.Error(p.ScriptAt, "with its script, the design is larger than the limit of 1 MiB", "shorten the script, with sets in place of lists")
	}
	return d, nil
}

// Script parses a loaded policy's script, moved to where it is written so that positions are those of that file.
func Script(p *design.Policy) (*policy.Script, error) {
	var text strings.Builder
	text.WriteString(strings.Repeat("\n", max(p.ScriptAt.Line-1, 0)))
	for line := range strings.Lines(p.Script) {
		if !strings.HasPrefix(line, "---") && !strings.HasPrefix(line, "...") && line[0] != '%' { // these mean something only in the first column
			text.WriteString(strings.Repeat(" ", max(p.ScriptAt.Column-1, 0)))
		}
		text.WriteString(line)
	}
	return policy.ParseScript(cmp.Or(p.ScriptAt.File, "design"), []byte(text.String()))
}

// Scenario returns the scenario of a layout whose design has a policy. Each worker is a machine,
// labelled with its services, its target and its zone.
func Scenario(l *placement.Layout) (*scenario.Scenario, error) {
	d := l.Topology.Design
	var problems diag.List
	for _, w := range d.Policy.Workers {
		if l.Topology.Service(w.Service.Name) == nil {
			problems.Add(w.Service.At, fmt.Sprintf("the design has no service %q", w.Service.Name), diag.Suggest(w.Service.Name, l.Topology.Names()))
		}
	}
	services := map[string][]string{}
	for _, i := range l.Instances {
		services[i.Machine] = append(services[i.Machine], i.Service)
	}
	s := d.Policy.Scenario
	s.Vacant = l.Topology.Names()
	for _, t := range d.AllTargets() {
		s.Vacant = append(s.Vacant, t.ID())
	}
	for _, m := range l.Machines {
		s.Vacant = append(s.Vacant, m.Zones...)
		if capacity, works := capacityOf(d.Policy, services[m.Name], int(m.Resources["memory"]>>20)); works {
			labels := slices.DeleteFunc(append(services[m.Name], m.Target, m.Zone), func(label string) bool { return label == "" })
			s.Workers = append(s.Workers, scenario.Worker{Name: m.Name, Capacity: capacity, Labels: slices.Compact(slices.Sorted(slices.Values(labels)))})
		}
	}
	s.Vacant = slices.Compact(slices.Sorted(slices.Values(s.Vacant)))
	return &s, problems.Err()
}

// capacityOf takes the first of the policy's services that the machine runs.
func capacityOf(p *design.Policy, services []string, memory int) (capacity int, works bool) {
	for _, w := range p.Workers {
		if slices.Contains(services, w.Service.Name) {
			return cmp.Or(w.Capacity, p.Capacity, memory), true
		}
	}
	return cmp.Or(p.Capacity, memory), len(p.Workers) == 0
}
