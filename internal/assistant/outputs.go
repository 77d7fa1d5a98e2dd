package assistant

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/template"
)

// An output is one of a design's, as the deployment stands.
type output struct {
	name, text string
	secret     bool
}

// outputs leaves out those that need a value which no step has given yet.
func outputs(d *design.Design, values *filler.Values, inv *inventory.Inventory) []output {
	if d == nil || len(d.Outputs) == 0 {
		return nil
	}
	scope, secrets := outputScope(d, values, inv)
	var all []output
	for _, o := range d.Outputs {
		parsed, err := template.Parse(o.Name, o.Template, template.Data)
		if err != nil {
			continue
		}
		text, err := parsed.Render(scope)
		if err != nil {
			continue
		}
		// It is secret if it uses one, even where a function keeps only a part, or if it spells one out.
		secret := slices.ContainsFunc(secrets, func(s secretField) bool { return parsed.Mentions(s.chain...) || strings.Contains(text, s.text) })
		all = append(all, output{design.OutputsName + "." + o.Name, text, secret})
	}
	return all
}

type secretField struct {
	chain []string
	text  string
}

// outputScope has the inputs, and for each service its variables and what its oldest instance gave.
func outputScope(d *design.Design, values *filler.Values, inv *inventory.Inventory) (*template.Scope, []secretField) {
	scope := &template.Scope{Deployment: d.Name, Var: template.Values{}, Use: map[string]template.Values{}}
	var secrets []secretField
	put := func(service, name, text string, secret bool) {
		if scope.Use[service] == nil {
			scope.Use[service] = template.Values{}
		}
		scope.Use[service][name] = text
		if secret && text != "" {
			secrets = append(secrets, secretField{[]string{"Use", service, name}, text})
		}
	}
	instances := inv.InstanceList()
	slices.Reverse(instances)
	for _, i := range instances {
		put(i.Service, "name", i.Name, false)
		if m := inv.Machines[i.Machine]; m != nil && m.Address != "" {
			put(i.Service, "address", m.Address, false)
			put(i.Service, "public_address", cmp.Or(m.PublicAddress, m.Address), false)
		}
	}
	for _, e := range slices.Backward(describeEndpoints(inv)) {
		put(e.Service, "url", e.URL, false)
	}
	for _, v := range values.All() {
		service, name, _ := strings.Cut(v.Name, ".")
		if input := d.Input(name); service == design.InputsName && input != nil {
			if scope.Var[name] = input.Typed(v.Text.Reveal()); v.Secret {
				secrets = append(secrets, secretField{[]string{"Var", name}, v.Text.Reveal()})
			}
		} else if v.Origin != filler.FromRunTime {
			put(service, name, v.Text.Reveal(), v.Secret)
		}
	}
	for _, i := range instances {
		for _, stage := range i.Entered() {
			for name, text := range stage.Outputs {
				put(i.Service, name, text, slices.Contains(stage.Undo.Secrets, text))
			}
		}
	}
	return scope, secrets
}

func describeOutputs(all []output) []report.Output {
	var described []report.Output
	for _, o := range all {
		if o.secret {
			o.text = ""
		}
		described = append(described, report.Output{Name: o.name, Value: o.text, Secret: o.secret})
	}
	return described
}

func (d *deployment) outputs() []output {
	// Most designs have none, and need not be read for that.
	if !strings.Contains(strings.ToLower(d.revision.Design), design.OutputsName) {
		return nil
	}
	return outputs(d.design(), d.revision.Values, d.inventory)
}

func (d *deployment) output(name string) (string, bool) {
	all := d.outputs()
	if at := slices.IndexFunc(all, func(o output) bool { return o.name == name }); at >= 0 {
		return all[at].text, true
	}
	return "", false
}

func (d *deployment) secretOutputs() []string {
	var names []string
	for _, o := range d.outputs() {
		if o.secret {
			names = append(names, o.name)
		}
	}
	return names
}
