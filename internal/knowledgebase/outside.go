package knowledgebase

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A probe logs in to an outside service that takes the place of a port's provider.
type probe struct {
	packages []string
	script   *Script
}

func (r *reader) readProbe(n yamlfile.Node) *probe {
	if !n.Given() {
		return nil
	}
	fields := n.Fields("run", "packages")
	if !fields.Get("run").Require("name the script that logs in to an outside service") {
		return nil
	}
	p := &probe{packages: packageName.readAll(fields.Get("packages")), script: &Script{}}
	p.script.Name, p.script.Text = r.folder.text(fields.Get("run"))
	return p
}

// An outline is what the catalog knows of a kind of outside service.
type outline struct {
	// port has only a name, and what an adapter takes from the requirer.
	port Port
	// values are those that the design gives.
	values []Variable
	// listen is the TCP port to try if no value names one, or 0.
	listen int
	probe  *probe
	data   bool
}

// outline takes the name of a port, or else of a component, which stands for its first port.
func (c *Catalog) outline(kind string) (*outline, error) {
	providers, port := c.realProviders(kind), kind
	if declared := c.declaredOutside(kind); declared != nil {
		return &outline{port: Port{Name: kind}, values: declared}, nil
	}
	named := c.Component(kind)
	if len(providers) == 0 && named != nil && len(named.Provides) > 0 {
		port = named.Provides[0].Name
		providers = c.realProviders(port)
	}
	if len(providers) == 0 {
		return nil, diag.List{{Message: "there is no port " + diag.Quote(kind), Suggestion: diag.Suggest(kind, c.portNames())}}
	}
	adapted := func(p *Component) bool { return p.Port(port).Via != "" }
	switch direct := slices.DeleteFunc(slices.Clone(providers), adapted); {
	case len(direct) > 0:
		providers = direct
	case slices.Contains(providers, named):
		providers = []*Component{named}
	case len(providers) > 1:
		return nil, diag.List{{
			Message:    fmt.Sprintf("each provider of %s is reached in its own way", port),
			Suggestion: "name the one that the outside service is like: " + strings.Join(names(providers), " or "),
		}}
	}
	return outlineOf(port, providers), nil
}

func (c *Catalog) realProviders(port string) []*Component {
	return slices.DeleteFunc(c.Providers(port), func(p *Component) bool { return p.OutsideKind() != "" })
}

// declaredOutside gathers the values that requirements expect of a port that is met from outside.
func (c *Catalog) declaredOutside(port string) []Variable {
	var values []Variable
	for _, component := range c.components {
		for _, q := range component.Requires {
			for _, v := range q.Outside {
				if q.Port == port && find(values, v.Name) == nil {
					values = append(values, v)
				}
			}
		}
	}
	return values
}

func (c *Catalog) portNames() []string {
	var ports []string
	for _, component := range c.components {
		for _, q := range component.Requires {
			ports = append(ports, q.Port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// outlineOf keeps the values that all providers have, since a requirer can count on no others.
func outlineOf(port string, providers []*Component) *outline {
	model := providers[0].Port(port)
	o := &outline{port: Port{Name: port, Via: model.Via}, values: givenValues(providers[0], model), listen: model.Listen}
	if model.Via != "" {
		o.port.Accepts = model.Accepts
	}
	for _, p := range providers {
		o.probe = cmp.Or(o.probe, p.Port(port).probe)
		o.data = o.data || len(p.Data) > 0 && p.Port(port).Scheme == "" && !p.Port(port).KeepsNothing
		theirs := givenValues(p, p.Port(port))
		o.values = slices.DeleteFunc(o.values, func(v Variable) bool { return find(theirs, v.Name) == nil })
		for i := range o.values {
			ours, other := &o.values[i], find(theirs, o.values[i].Name)
			if ours.Default != nil && (other.Default == nil || *other.Default != *ours.Default) {
				ours.Default = nil
			}
			if other.Type == Secret {
				*ours = *other
			}
		}
	}
	return o
}

// givenValues lists what a port returns, and what it accepts unless that is for an adapter.
func givenValues(c *Component, port *Port) []Variable {
	var values []Variable
	for _, returned := range port.Returns {
		values = append(values, returnedValue(c, port, returned))
	}
	for _, v := range port.Accepts {
		if port.Via == "" && find(values, v.Name) == nil {
			values = append(values, loosened(v))
		}
	}
	return values
}

// loosened drops the rules for a name or a secret that Lipari would make: this one exists already.
func loosened(v Variable) Variable {
	switch v.Type {
	case Secret:
		return Variable{Name: v.Name, Type: Secret, Help: "The " + spoken(v.Name) + " that the outside service expects."}
	case Name:
		return Variable{Name: v.Name, Type: Text, Help: v.Help, Default: v.Default, Pattern: `[A-Za-z0-9_][A-Za-z0-9_.@+-]*`}
	}
	return v
}

func spoken(name string) string { return strings.ReplaceAll(name, "_", " ") }

var secretName = lazy.Regexp(`password|passphrase|secret|token|(^|_)key$`)

// returnedValue tells the type of a returned value from its name and from what it is made of.
func returnedValue(c *Component, port *Port, returned Setting) Variable {
	v := Variable{Name: returned.Name, Type: Text, Help: "The " + spoken(returned.Name) + " of the outside service."}
	switch {
	case secretName().MatchString(v.Name) || slices.ContainsFunc(returned.Value.Fields(), func(chain []string) bool { return holdsSecret(c, port, chain) }):
		v.Type = Secret
		return v
	case v.Name == "host":
		v.Type, v.Help = Host, "The name or address at which the deployment's machines reach it."
		return v
	case v.Name == "port":
		v.Type, v.Min, v.Max = Int, new(1.0), new(float64(maxPort))
	}
	if text, constant := returned.Value.Constant(); constant {
		if _, err := v.Parse(text); err == nil {
			v.Default = &text
		}
	}
	return v
}

func holdsSecret(c *Component, port *Port, chain []string) bool {
	if len(chain) < 2 {
		return false
	}
	var source *Variable
	switch name := chain[len(chain)-1]; chain[0] {
	case "Var":
		source = c.Variable(name)
	case "Client":
		source = find(port.Accepts, name)
	case "Out":
		actions := slices.Clone(port.Bind)
		for _, state := range c.States {
			actions = append(actions, state.Enter...)
		}
		return slices.ContainsFunc(actions, func(a Action) bool { return slices.Contains(a.SecretOutputs, name) })
	}
	return source != nil && source.Type == Secret
}

// tcpPort is a template for the TCP port at which the service can be tried, or "".
func (o *outline) tcpPort() string {
	switch {
	case find(o.values, "host") == nil:
		return ""
	case find(o.values, "port") != nil:
		return "{{ .Var.port }}"
	case o.listen != 0:
		return strconv.Itoa(o.listen)
	}
	return ""
}
