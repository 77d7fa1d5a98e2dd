package toscaimport

import (
	"cmp"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// readComponents takes in those that the archive brings.
func (tr *translation) readComponents() {
	seen := map[string]bool{}
	for _, n := range tr.template.Nodes {
		for _, a := range n.Artifacts {
			if !a.Type.Is(toscaprofile.ComponentArtifact) {
				continue
			}
			if name := metadata(nil, n.Type, toscaprofile.ComponentKey); design.CheckName(name) == nil && !seen[name] {
				seen[name] = true
				for _, f := range tr.read(a) {
					tr.bundle.Components[name+"/"+f.name] = f.content
				}
			}
		}
	}
	catalog, err := tr.catalog.With(tr.bundle.Components)
	if record(&tr.problems, tr.template.At, err); err == nil {
		tr.catalog = catalog
	}
}

func (tr *translation) addServices() {
	d := tr.design
	var served, generating []*unit
	for _, u := range tr.units {
		if u.role == cloud || u.role == passive {
			continue
		}
		s := design.Service{Name: u.service, At: u.At, ComponentAt: u.At, ReplicasAt: u.At, StateAt: u.At, TargetAt: u.At}
		if pin := cmp.Or(u.cloud, u.bottom().cloud); pin != nil {
			s.Target = pin.target
		}
		served, d.Services = append(served, u), append(d.Services, s)
	}
	for i, u := range served {
		if u.entry = &d.Services[i]; u.generates() {
			generating = append(generating, u)
			tr.addActions(u)
		}
	}
	components := newNames('-', design.MaxNameLength)
	var machines design.Group
	for _, u := range generating {
		u.entry.Component, u.entry.Replicas = components.take("tosca-"+u.service), tr.replicas(u)
		tr.addLinks(u, u.entry)
		tr.addEndpoints(u)
		if tr.size(u); u.role == machine && u.host == nil {
			machines.Services = append(machines.Services, design.Reference{Name: u.service, At: u.At})
		}
	}
	if len(machines.Services) > 1 {
		d.Apart = append(d.Apart, machines)
	}
	secrets := tr.spelledSecrets()
	for _, u := range served {
		if u.generates() {
			tr.finish(u, u.entry, secrets)
		} else {
			tr.addListed(u)
		}
	}
}
