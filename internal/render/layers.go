package render

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A part is the cacheable start of one component's lifecycle, and the machines that have it.
type part struct {
	launcher.Layer
	// key tells it from every other part, and sorts by component.
	key      string
	machines []string
	// audience is the same for parts with the same machines.
	audience string
}

// Layers returns the layers of each machine of the layout, the lowest first. What the most machines
// have lies lowest, and what the same machines have is one layer, so that little is installed twice.
func (r *Renderer) Layers() (map[string][]launcher.Layer, error) {
	parts, err := r.parts()
	if err != nil {
		return nil, err
	}
	layers, top := map[string][]launcher.Layer{}, map[string]string{}
	for _, p := range parts {
		for _, machine := range p.machines {
			if top[machine] != p.audience {
				layers[machine], top[machine] = append(layers[machine], launcher.Layer{}), p.audience
			}
			extend(&layers[machine][len(layers[machine])-1], p.Layer)
		}
	}
	return layers, nil
}

// parts lists the parts in the order in which they are stacked.
func (r *Renderer) parts() ([]*part, error) {
	type kind struct {
		service *topology.Service
		self    template.Self
	}
	byKind, byKey := map[kind]*part{}, map[string]*part{}
	for _, instance := range r.Layout.Instances {
		m := r.Layout.Machine(instance.Machine)
		k := kind{r.Layout.Service(instance), template.Self{System: m.System, Architecture: m.Architecture, Container: m.Container}}
		if byKind[k] == nil {
			p, err := r.part(k.service, m, k.self)
			if err != nil {
				return nil, err
			}
			byKey[p.key] = cmp.Or(byKey[p.key], p)
			byKind[k] = byKey[p.key]
		}
		byKind[k].machines = append(byKind[k].machines, m.Name)
	}
	parts := slices.DeleteFunc(slices.Collect(maps.Values(byKey)), func(p *part) bool { return len(p.Actions) == 0 })
	slices.SortFunc(parts, func(a, b *part) int { return cmp.Compare(a.key, b.key) })
	// An audience is named after its first part, so that the order does not depend on machines' names.
	audiences := map[string]string{}
	for _, p := range parts {
		p.machines = unique(p.machines)
		names, _ := json.Marshal(p.machines)
		p.audience = cmp.Or(audiences[string(names)], p.key)
		audiences[string(names)] = p.audience
	}
	slices.SortStableFunc(parts, func(a, b *part) int {
		return cmp.Or(cmp.Compare(len(b.machines), len(a.machines)), cmp.Compare(a.audience, b.audience))
	})
	return parts, nil
}

// part renders a service's states for as long as they are cacheable. The scope holds no value of
// the deployment, so none can find its way into a layer.
func (r *Renderer) part(s *topology.Service, m *inventory.Machine, self template.Self) (*part, error) {
	j := &job{Renderer: r, machine: m, scope: &template.Scope{Self: self}}
	p := &part{Layer: launcher.Layer{Components: []string{s.Component.Name}}}
	for _, state := range s.Path {
		if !state.Cacheable || len(state.Needs) > 0 {
			break
		}
		p.Actions = append(p.Actions, j.actions(state.Enter)...)
		p.Unique, p.Timeout = append(p.Unique, state.Unique...), p.Timeout+state.Timeout
	}
	if at := slices.IndexFunc(p.Actions, needsMachine); at >= 0 {
		p.Actions = p.Actions[:at]
	}
	encoded, err := json.Marshal(p.Layer)
	j.fail(err)
	p.key = s.Component.Name + " " + hash(encoded)
	_, err = j.finish("the cacheable states of " + s.Name)
	return p, err
}

// needsMachine reports whether an action needs a running systemd, or a program sent beforehand.
func needsMachine(a agent.Action) bool {
	return a.Service != nil || a.File != nil && (a.File.Blob != "" || len(a.File.Reload)+len(a.File.Restart) > 0)
}

// extend adds a part to a layer. Installations in a row become one, since each has a fixed cost.
func extend(layer *launcher.Layer, more launcher.Layer) {
	layer.Components = append(layer.Components, more.Components...)
	layer.Unique, layer.Timeout = append(layer.Unique, more.Unique...), layer.Timeout+more.Timeout
	installs := func(a agent.Action) bool { return a.Packages != nil && len(a.Packages.Remove) == 0 }
	for _, action := range more.Actions {
		if last := len(layer.Actions) - 1; last >= 0 && installs(layer.Actions[last]) && installs(action) {
			layer.Actions[last].Packages = &agent.Packages{Install: unique(slices.Concat(layer.Actions[last].Packages.Install, action.Packages.Install))}
		} else {
			layer.Actions = append(layer.Actions, action)
		}
	}
}
