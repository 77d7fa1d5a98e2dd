package render

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A serviceScope is the part of a scope that all the replicas of a service share.
type serviceScope struct {
	variables bag
	// sent holds what each link carries to its provider.
	sent map[*topology.Link]bag
	// site is the endpoint through which users reach the service, or nil.
	site *inventory.Endpoint
	// domains are the names under which they do.
	domains []string
	// mentionsPeers spares a service of many replicas a list of them all in every scope.
	mentionsPeers bool
}

// A bag is values, and the spellings of those among them that are secret.
type bag struct {
	values  template.Values
	secrets []string
}

func (r *Renderer) shared(s *topology.Service) *serviceScope {
	if shared := r.services[s]; shared != nil {
		return shared
	}
	shared := &serviceScope{sent: map[*topology.Link]bag{}}
	var variables []*knowledgebase.Variable
	for i := range s.Component.Variables {
		variables = append(variables, &s.Component.Variables[i])
	}
	shared.variables = r.gather(s.Name+".", variables)
	for _, l := range s.Links {
		if !l.Relay {
			shared.sent[l] = r.gather(s.Name+"."+l.Requirement.Name+".", filler.Accepted(l))
		}
	}
	if front := s.Front(); front != nil {
		if i := slices.IndexFunc(r.Layout.Endpoints, func(e *inventory.Endpoint) bool { return e.Service == front.Name }); i >= 0 {
			shared.site, shared.domains = r.Layout.Endpoints[i], s.Domains()
		}
	}
	shared.mentionsPeers = filesMention(s, ".Peers")
	if r.services == nil {
		r.services = map[*topology.Service]*serviceScope{}
	}
	r.services[s] = shared
	return shared
}

func (r *Renderer) gather(prefix string, variables []*knowledgebase.Variable) bag {
	b := bag{values: template.Values{}}
	for _, v := range variables {
		value, known := r.Values.Get(prefix + v.Name)
		if !known {
			// A plan can be shown before every question is answered, though not run.
			b.values[v.Name] = v.Typed("1")
			continue
		}
		b.values[v.Name] = v.Typed(value.Text.Reveal())
		if value.Secret {
			b.secrets = append(b.secrets, r.secretEntries(value.Name, b.values[v.Name])...)
			b.secrets = append(b.secrets, template.Spellings(value.Text.Reveal())...)
		}
	}
	return b
}

// newJob prepares to render for an instance that has entered its first depth states.
func (r *Renderer) newJob(instance *inventory.Instance, depth int, needs []string) (*job, error) {
	s := r.Layout.Service(instance)
	j := &job{Renderer: r, machine: r.Layout.Machine(instance.Machine), Work: Work{Files: map[string]string{}, Providers: map[string][]string{}}}
	j.viewer = j.machine
	j.scope = j.baseScope(instance, depth)
	if r.shared(s).mentionsPeers {
		j.scope.Peers = j.peers(instance, depth)
	}
	if err := j.addPolicy(s); err != nil {
		return nil, err
	}
	j.secrets = append(j.secrets, r.shared(s).variables.secrets...)
	j.scope.Use, j.scope.Providers = map[string]template.Values{}, map[string][]template.Party{}
	return j, j.useAll(instance, needs)
}

func (j *job) useAll(instance *inventory.Instance, needs []string) error {
	for _, name := range needs {
		j.scope.Use[name], j.scope.Providers[name] = template.Values{}, nil
		if link := j.Layout.Service(instance).Link(name); link != nil {
			if err := j.use(instance, link); err != nil {
				return err
			}
			j.joinFamily(link)
		}
	}
	return nil
}

// baseScope is all that an instance sees, but for its peers, its requirements and its client.
func (j *job) baseScope(instance *inventory.Instance, depth int) *template.Scope {
	s, machine := j.Layout.Service(instance), j.Layout.Machine(instance.Machine)
	shared, replicas := j.shared(s), j.Layout.Replicas(s.Name)
	scope := &template.Scope{
		Deployment: j.Layout.Topology.Design.Name,
		Self: template.Self{
			Name: instance.Name, Service: s.Name, Number: instance.Number, First: replicas[0] == instance, Replicas: len(replicas),
			Machine: machine.Name, Address: j.address(instance), PublicAddress: j.publicAddress(instance), System: machine.System, Architecture: machine.Architecture,
			Container: machine.Container,
		},
		Var:  shared.variables.values,
		Out:  j.outputs(instance, depth),
		Site: j.site(s.Name, shared),
	}
	return scope
}

func (j *job) peers(instance *inventory.Instance, depth int) []template.Peer {
	var peers []template.Peer
	for _, peer := range j.Layout.Replicas(instance.Service) {
		peers = append(peers, template.Peer{
			Name: peer.Name, Number: peer.Number, Self: peer == instance,
			Address: j.address(peer), Out: j.outputs(peer, depth),
		})
	}
	return peers
}

// outputs gathers those of an instance's first depth states.
func (j *job) outputs(instance *inventory.Instance, depth int) template.Values {
	values := template.Values{}
	for _, state := range j.Layout.Service(instance).Path[:depth] {
		var applied *inventory.Applied
		if stage := j.stage(instance.Name, state.Name); stage != nil {
			applied = &stage.Applied
		}
		j.addOutputs(values, state.Enter, applied, Entering(instance.Name, state.Name))
	}
	return values
}

func (j *job) addOutputs(values template.Values, actions []knowledgebase.Action, applied *inventory.Applied, source Source) {
	for i := range actions {
		for _, name := range slices.Concat(actions[i].Outputs, actions[i].SecretOutputs) {
			if applied == nil || applied.Digest == "" || j.Pending[source] {
				values[name] = j.placeholders.word(source)
				j.unknownOutputs = append(j.unknownOutputs, source)
				continue
			}
			if value, found := applied.Outputs[name]; found {
				values[name] = value
				if slices.Contains(actions[i].SecretOutputs, name) {
					j.secretOutputs = append(j.secretOutputs, value)
				}
			}
		}
	}
}

// use adds what the instance knows through one of its links.
func (j *job) use(instance *inventory.Instance, link *topology.Link) error {
	name := link.Requirement.Name
	sent := j.shared(link.Requirer).sent[link]
	j.secrets = append(j.secrets, sent.secrets...)
	maps.Copy(j.scope.Use[name], sent.values)
	for _, w := range link.Wires() {
		for i, b := range j.Layout.Providers(w.Name, instance.Name) {
			returned, err := j.returns(b)
			if err != nil {
				return err
			}
			if i == 0 {
				maps.Copy(j.scope.Use[name], returned)
			}
			if !b.Via {
				j.scope.Providers[name] = append(j.scope.Providers[name], j.party(b.Provider, returned))
			}
		}
	}
	return nil
}

func (j *job) party(name string, values template.Values) template.Party {
	i := j.Layout.Instance(name)
	if host, given := values["host"].(string); given && j.Layout.Service(i).Outside() {
		return template.Party{Name: i.Name, Service: i.Service, Number: i.Number, Address: host, Values: values}
	}
	return template.Party{Name: i.Name, Service: i.Service, Number: i.Number, Address: j.address(i), Values: values, Domains: j.shared(j.Layout.Service(i)).domains}
}

// client is a binding's requirer as its provider sees it.
func (j *job) client(b *inventory.Binding) (template.Party, error) {
	link := j.Layout.Wire(b).Link
	sent := j.shared(link.Requirer).sent[link]
	j.secrets = append(j.secrets, sent.secrets...)
	values := template.Values{}
	maps.Copy(values, sent.values)
	if b.Via {
		returned, err := j.returns(j.Layout.Providers(link.Wires()[0].Name, b.Requirer)[0])
		if err != nil {
			return template.Party{}, err
		}
		maps.Copy(values, returned)
	}
	party := j.party(b.Requirer, values)
	party.Out = j.lateOutputs(link, b.Requirer)
	return party, nil
}

// returns is what a binding's provider gives back.
func (j *job) returns(b *inventory.Binding) (template.Values, error) {
	w, provider := j.Layout.Wire(b), j.Layout.Instance(b.Provider)
	// What a provider returns is for its requirer to use, whoever is being rendered.
	defer func(viewer *inventory.Machine) { j.viewer = viewer }(j.viewer)
	j.viewer = j.Layout.Machine(j.Layout.Instance(b.Requirer).Machine)
	scope := j.baseScope(provider, servingDepth(w)+1)
	if !w.Link.Relay {
		var applied *inventory.Applied
		if made := j.Inventory.Bindings[b.Key()]; made != nil {
			applied = &made.Applied
		}
		j.addOutputs(scope.Out, w.Port().Bind, applied, Binding(b.Key()))
		var err error
		if scope.Client, err = j.client(b); err != nil {
			return nil, err
		}
	}
	values := template.Values{}
	for _, setting := range w.Port().Returns {
		// An adapter's own binding has no client, and no step that could give outputs.
		if w.Link.Relay && mentions(setting.Value, "Client", "Out") {
			continue
		}
		if scope.Peers == nil && mentions(setting.Value, "Peers") {
			scope.Peers = j.peers(provider, servingDepth(w)+1)
		}
		text, err := setting.Value.Render(scope)
		if err != nil {
			return nil, fmt.Errorf("cannot render the %s that %s returns: %w", setting.Name, b.Provider, err)
		}
		values[setting.Name] = text
		j.secrets = append(j.secrets, within(text, j.shared(w.To).variables.secrets)...)
	}
	return values, nil
}

func mentions(t *template.Template, roots ...string) bool {
	return slices.ContainsFunc(t.Fields(), func(field []string) bool { return len(field) > 0 && slices.Contains(roots, field[0]) })
}

// filesMention spares a component the making of a costly part of the scope, if none of its files names that.
func filesMention(s *topology.Service, field string) bool {
	for _, content := range s.Component.Files {
		if bytes.Contains(content, []byte(field)) {
			return true
		}
	}
	return false
}

// lateOutputs returns the outputs that a requirer has before it binds, if it binds late or to an event.
func (j *job) lateOutputs(link *topology.Link, requirer string) template.Values {
	if !link.Requirement.Late && !link.Requirement.Event {
		return nil
	}
	return j.outputs(j.Layout.Instance(requirer), slices.IndexFunc(link.Requirer.Path, func(s *knowledgebase.State) bool {
		return slices.Contains(s.Needs, link.Requirement.Name)
	}))
}

// joinFamily also lists a link's providers under the requirement that it is one of many uses of.
func (j *job) joinFamily(link *topology.Link) {
	need := link.Requirement
	if need.Family == "" {
		return
	}
	for _, party := range j.scope.Providers[need.Name] {
		if !need.ByName {
			party.As, party.Values = strings.TrimPrefix(need.Name, knowledgebase.EventPrefix), j.scope.Use[need.Name]
		}
		j.scope.Providers[need.Family] = append(j.scope.Providers[need.Family], party)
		// The record of the state must list what it needs now, though no template may mention it.
		if need.Event {
			j.Providers[need.Name] = append(j.Providers[need.Name], party.Name)
		}
	}
}

// secretEntries spells those entries of a map that are secrets of their own.
func (r *Renderer) secretEntries(name string, value any) []string {
	var spellings []string
	pairs, _ := value.(map[string]string)
	for key := range maps.Keys(pairs) {
		if entry, known := r.Values.Get(name + "." + strings.ToLower(key)); known && entry.Secret {
			spellings = append(spellings, template.Spellings(entry.Text.Reveal())...)
		}
	}
	return spellings
}
