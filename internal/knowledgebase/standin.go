package knowledgebase

import (
	_ "embed" // for the script that tries an address
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// Files by which a stored component is known to stand in for an outside service. The first holds
// its kind, and the second is there if such a service keeps data.
const (
	kindMark = "outside-kind"
	dataMark = "outside-data"
)

//go:embed outside-reach.sh
var reachScript []byte

// OutsideKind is what a design's "outside" says of the service that the component stands in for. It
// is empty for any other component.
func (c *Component) OutsideKind() string { return string(c.Files[kindMark]) }

// OutsideData reports whether the component stands in for an outside service that keeps data.
func (c *Component) OutsideData() bool { return len(c.Files[dataMark]) > 0 }

// StandIn makes the component for a service that Lipari does not run. It takes no resources, returns
// its variables through its port, and checks from each requirer's machine that the service answers.
// If one of the others, the design's components, is managed and takes that port, it is managed too
// and checks nothing. A fault of the kind is a diag.List, whose positions mean nothing.
func (c *Catalog) StandIn(service, kind string, others []*Component) (*Component, error) {
	name := standInName(service)
	// A deployment's stored catalog has it already, and not the providers that it was modelled on.
	if stored := c.Component(name); stored != nil && stored.OutsideKind() == kind {
		return stored, nil
	}
	o, err := c.outline(kind)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{name + "/" + kindMark: []byte(kind)}
	if o.data {
		files[name+"/"+dataMark] = []byte("true")
	}
	text := o.component(kind)
	for _, other := range others {
		if other.Managed != "" && slices.ContainsFunc(other.Requires, func(q Requirement) bool { return q.Port == o.port.Name }) {
			text.Managed = other.Managed
		}
	}
	if text.Managed == "" {
		text.Systems, text.States = c.systems(), o.states(service)
		files[name+"/reach.sh"] = reachScript
		if o.probe != nil {
			files[name+"/probe.sh"] = []byte(o.probe.script.Text)
		}
	}
	if files[name+"/"+componentFile], err = json.MarshalIndent(text, "", " "); err != nil {
		return nil, err
	}
	with, err := c.With(files)
	if err != nil {
		return nil, err
	}
	return with.Component(name), nil
}

func standInName(service string) string {
	const longest = 32
	name := "outside-" + service
	if len(name) > longest {
		name = fmt.Sprintf("%.23s-%08x", name, crc32.ChecksumIEEE([]byte(service)))
	}
	return name
}

func (c *Catalog) systems() []string {
	var systems []string
	for _, component := range c.components {
		systems = append(systems, component.Systems...)
	}
	slices.Sort(systems)
	return slices.Compact(systems)
}

// The keys of component.yaml that a stand-in has.
type (
	componentText struct {
		Title     string                  `json:"title"`
		Summary   string                  `json:"summary"`
		Managed   string                  `json:"managed,omitempty"`
		Systems   []string                `json:"systems,omitempty"`
		Variables map[string]variableText `json:"variables,omitempty"`
		Provides  map[string]portText     `json:"provides"`
		States    []stateText             `json:"states"`
	}
	variableText struct {
		Type     VariableType `json:"type"`
		Ask      string       `json:"ask,omitempty"`
		Help     string       `json:"help,omitempty"`
		Default  *string      `json:"default,omitempty"`
		Generate bool         `json:"generate,omitempty"`
		Choices  []string     `json:"choices,omitempty"`
		Pattern  string       `json:"pattern,omitempty"`
		Min      *float64     `json:"min,omitempty"`
		Max      *float64     `json:"max,omitempty"`
	}
	portText struct {
		Via     string                  `json:"via,omitempty"`
		Accepts map[string]variableText `json:"accepts,omitempty"`
		Returns map[string]string       `json:"returns,omitempty"`
	}
	stateText struct {
		Name      string       `json:"name"`
		Cacheable bool         `json:"cacheable,omitempty"`
		Serves    []string     `json:"serves,omitempty"`
		Timeout   string       `json:"timeout,omitempty"`
		Enter     []actionText `json:"enter,omitempty"`
		Check     []actionText `json:"check,omitempty"`
	}
	actionText struct {
		Packages []string          `json:"packages,omitempty"`
		Run      string            `json:"run,omitempty"`
		Env      map[string]string `json:"env,omitempty"`
	}
)

const reachedState = "reached"

func (o *outline) component(kind string) componentText {
	port := portText{Via: o.port.Via, Accepts: variableTexts(o.port.Accepts), Returns: map[string]string{}}
	for _, v := range o.values {
		port.Returns[v.Name] = "{{ .Var." + v.Name + " }}"
	}
	return componentText{
		Title: "outside " + kind, Summary: "A service that Lipari uses and does not run",
		Variables: variableTexts(o.values), Provides: map[string]portText{o.port.Name: port},
		States: []stateText{{Name: reachedState, Serves: []string{o.port.Name}}},
	}
}

func variableTexts(variables []Variable) map[string]variableText {
	texts := map[string]variableText{}
	for _, v := range variables {
		texts[v.Name] = variableText{v.Type, v.Ask, v.Help, v.Default, v.Generate, v.Choices, v.Pattern, v.Min, v.Max}
	}
	return texts
}

// states tries the service on entering as well, since a check alone would be repeated until its
// deadline. The probe's packages are never removed: others on the machine may need them.
func (o *outline) states(service string) []stateText {
	var states []stateText
	var tries []actionText
	if port := o.tcpPort(); port != "" {
		tries = append(tries, actionText{Run: "reach.sh", Env: map[string]string{"SERVICE": service, "HOST": "{{ .Var.host }}", "PORT": port}})
	}
	if o.probe != nil {
		env := map[string]string{"SERVICE": service}
		for _, v := range o.values {
			env["OUTSIDE_"+strings.ToUpper(v.Name)] = "{{ .Var." + v.Name + " }}"
		}
		tries = append(tries, actionText{Run: "probe.sh", Env: env})
		if len(o.probe.packages) > 0 {
			states = append(states, stateText{Name: "prepared", Cacheable: true, Enter: []actionText{{Packages: o.probe.packages}}})
		}
	}
	return append(states, stateText{Name: reachedState, Serves: []string{o.port.Name}, Timeout: "2m", Enter: tries, Check: tries})
}
