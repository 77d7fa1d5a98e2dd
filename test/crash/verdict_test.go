package crash

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/report"
)

// settle lets every machine finish its task, and returns what should never have happened.
func (s *stage) settle() error {
	for _, m := range s.world.machines {
		s.world.finish(m)
	}
	if len(s.world.wrongs) > 0 {
		return errors.New(strings.Join(s.world.wrongs, "; "))
	}
	return nil
}

// isGone checks that a removal has left nothing.
func (s *stage) isGone(v *revision) error {
	names, err := s.assistant(v).Names(s.t.Context())
	if w := s.world; len(names)+len(w.machines)+len(w.networks) > 0 {
		return fmt.Errorf("left are the deployments %q, the machines %q and the networks %q", names, sortedKeys(w.machines), sortedKeys(w.networks))
	}
	return errors.Join(err, s.settle())
}

func (s *stage) hostsAreClean() error {
	for name, d := range s.world.hosts {
		if len(d.marks)+len(d.members) > 0 {
			return fmt.Errorf("%s was handed back with %q", name, sortedKeys(d.marks))
		}
	}
	return nil
}

// matches checks that the world holds what the design asks for and no more, placed as in a plan that
// was run. Given none it makes one, which must have nothing to do.
func (s *stage) matches(v *revision, placed *report.Plan) error {
	if err := s.settle(); err != nil {
		return err
	}
	if placed == nil {
		p, err := s.plan(s.t.Context(), v)
		if err != nil {
			return err
		}
		if placed = p.Report; len(placed.Steps) > 0 {
			return fmt.Errorf("one more plan has %d steps, the first %q (%s)", len(placed.Steps), placed.Steps[0].Title, placed.Steps[0].Reason)
		}
	}
	e := expectation{stage: s, revision: v, report: placed, machines: map[string]*machine{}, homes: map[string]*machine{}}
	return e.verify()
}

// An expectation works out from the design and the placement alone what each machine must hold.
type expectation struct {
	*stage
	revision *revision
	report   *report.Plan
	values   *filler.Values
	// machines holds the real ones by their names, and homes by those of their instances.
	machines, homes map[string]*machine
	// marks holds those that are wanted, by machine.
	marks map[*machine]map[string]string
}

func (e *expectation) verify() error {
	if err := e.findMachines(); err != nil {
		return err
	}
	e.marks = map[*machine]map[string]string{}
	replicas := map[string][]string{}
	for _, planned := range e.report.Machines {
		e.marks[e.machines[planned.Name]] = map[string]string{}
		for _, i := range planned.Instances {
			e.homes[i.Name], replicas[i.Service] = e.machines[planned.Name], append(replicas[i.Service], i.Name)
		}
	}
	for i := range e.revision.services {
		if err := e.expectService(i, replicas); err != nil {
			return err
		}
	}
	for instance, m := range e.homes {
		if provider, _, adapter := strings.Cut(instance, "-adapter"); adapter {
			e.marks[m]["far "+instance] = e.addresses(replicas[provider])
		}
	}
	for m, want := range e.marks {
		for mark, value := range m.marks {
			if strings.Contains(mark, "lipari-updates") {
				want[mark] = value
			}
			// A replica that is going revokes nothing that its peers still grant.
			if words := strings.Fields(mark); words[0] == "grant" && e.reprieved[words[1]] && want[mark] == "" {
				want[mark] = value
			}
		}
		if m.marks["lipari-updates.timer"] != running {
			return fmt.Errorf("%s does not watch for updates", m.Name)
		}
		if !maps.Equal(want, m.marks) {
			return fmt.Errorf("%s differs from the design (-want +got):\n%s", m.Name, cmp.Diff(want, m.marks))
		}
	}
	return e.verifyNetwork()
}

func (e *expectation) findMachines() error {
	var planned, existing []string
	for _, m := range e.report.Machines {
		planned = append(planned, m.Name+" "+m.Offer)
	}
	for _, m := range e.world.machines {
		e.machines[m.Name], existing = m, append(existing, m.Name+" "+m.offer)
		if !m.Running || !strings.HasPrefix(m.HostKey, "ssh-ed25519 key") {
			return fmt.Errorf("%s is stopped, or still has the host key that was planted", m.Name)
		}
	}
	slices.Sort(planned)
	if slices.Sort(existing); !slices.Equal(planned, existing) {
		return fmt.Errorf("the machines are %q, and the records say %q", existing, planned)
	}
	return nil
}

// addresses lists those of instances, oldest first.
func (e *expectation) addresses(instances []string) string {
	var text string
	for _, name := range slices.SortedFunc(slices.Values(instances), func(a, b string) int {
		return strings.Compare(fmt.Sprintf("%9s", a), fmt.Sprintf("%9s", b))
	}) {
		text += e.homes[name].Address + " "
	}
	return text
}

func (e *expectation) secret(name string) string {
	if e.values == nil {
		d, err := e.store.Deployment(e.t.Context(), siteName)
		must(e.t, err)
		stored, err := e.store.Revision(e.t.Context(), d.ID)
		must(e.t, err)
		e.values = stored.Values
	}
	value, _ := e.values.Get(name)
	return value.Text.Reveal()
}

func (e *expectation) expectService(i int, replicas map[string][]string) error {
	c, s := e.revision.components[i], e.revision.services[i]
	if got := len(replicas[c.name]); got != s.replicas && !e.revision.follows(i) {
		return fmt.Errorf("%s has %d replicas, want %d", c.name, got, s.replicas)
	}
	key := e.secret(c.name + ".key")
	for _, instance := range replicas[c.name] {
		m := e.homes[instance]
		want := e.marks[m]
		want["key "+instance], want[c.file(instance, s.label)] = key, s.label
		for _, state := range c.states {
			want[state+" "+instance] = fmt.Sprint("v", c.version)
		}
		if token := m.marks["token "+instance]; c.token {
			want["token "+instance], want["echo "+instance] = token, token
		}
		switch {
		case !c.cluster:
			want[instance] = running
		case !m.members[c.name].live:
			return fmt.Errorf("%s is not in its cluster", instance)
		default:
			want["peers "+instance] = e.addresses(replicas[c.name])
		}
	}
	for _, n := range c.needs {
		password := s.password
		if password == "" {
			password = e.secret(c.name + "." + n.provider + ".password")
		}
		for _, instance := range replicas[c.name] {
			e.expectBindings(instance, n.provider, replicas[n.provider], s.user, password)
		}
	}
	return nil
}

func (e *expectation) expectBindings(requirer, service string, replicas []string, user, password string) {
	var providers []string
	for _, b := range e.report.Bindings {
		if b.Requirer != requirer || !slices.Contains(replicas, b.Provider) {
			continue
		}
		providers = append(providers, b.Provider)
		if e.revision.components[service[0]-'a'].grants {
			e.marks[e.homes[b.Provider]][fmt.Sprint("grant ", b.Provider, " ", requirer, " ", user)] = e.homes[requirer].Address + " " + password
		}
	}
	e.marks[e.homes[requirer]]["use "+requirer+" "+service] = e.addresses(providers) + password
}

func (e *expectation) verifyNetwork() error {
	if len(e.world.networks) != 1 {
		return fmt.Errorf("the networks are %q", sortedKeys(e.world.networks))
	}
	var walled, public, exposed []string
	for _, groups := range e.world.networks {
		for _, g := range groups {
			walled = append(walled, g.Machines...)
		}
	}
	if slices.Sort(walled); e.revision.kind == cloud && !slices.Equal(walled, sortedKeys(e.machines)) {
		return fmt.Errorf("the firewall is for %q, and the machines are %q", walled, sortedKeys(e.machines))
	}
	for _, m := range e.machines {
		for port := range m.exposed {
			exposed = append(exposed, m.host(port))
		}
	}
	if len(exposed)+len(e.report.PublicPorts) == 0 {
		return nil
	}
	status, err := e.assistant(e.revision).Recorded(e.t.Context(), siteName)
	if err != nil {
		return err
	}
	for _, endpoint := range status.Endpoints {
		public = append(public, strings.TrimPrefix(endpoint.URL, "http://"))
	}
	slices.Sort(public)
	if slices.Sort(exposed); !slices.Equal(public, exposed) || status.State != report.Ready {
		return fmt.Errorf("it is %s at %q, and %q are open", status.State, public, exposed)
	}
	return nil
}
