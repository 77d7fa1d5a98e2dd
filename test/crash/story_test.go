package crash

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The kinds of target that the world can stand in for.
const (
	containers = "local"
	cloud      = "openstack"
	ownHosts   = "hosts"
)

// A revision is a design with its catalog. It has a service for each of the first components.
type revision struct {
	kind       string
	components []component
	services   []service
	// apart keeps the last two services on different machines.
	apart bool
}

type service struct {
	replicas int
	label    string
	// user and password are sent to each provider. An empty password is generated.
	user, password string
}

// A chapter is one command: "up" with a revision, or "down" with none.
type chapter struct {
	title    string
	revision *revision
	// damage, if any, is done to the machines first.
	damage func(*world, *rand.Rand)
	// mistake, if any, is given to "up" instead. It fails, and is rolled back to the revision.
	mistake *revision
}

// randomStory deploys a design, changes or damages it once or twice, and removes it.
func randomStory(r *rand.Rand) []chapter {
	v := &revision{kind: []string{containers, containers, cloud, ownHosts}[r.IntN(4)], apart: chance(r, 4)}
	for range 2 + r.IntN(2) {
		v.components = append(v.components, randomComponent(r, v.components))
	}
	for range 1 + r.IntN(len(v.components)) {
		v.addService(r)
	}
	story := []chapter{{title: "deploy", revision: v}}
	for range 1 + r.IntN(2) {
		story = append(story, randomChapter(r, story[len(story)-1].revision))
	}
	return append(story, chapter{title: "remove"})
}

func (v *revision) addService(r *rand.Rand) {
	s := service{replicas: 1 + r.IntN(3)/2, label: "x", user: "u"}
	if v.components[len(v.services)].cluster {
		s.replicas = 2 + r.IntN(2)
	}
	v.services = append(v.services, s)
}

func randomChapter(r *rand.Rand, before *revision) chapter {
	switch n := r.IntN(9); {
	case n == 0 && before.kind != ownHosts:
		return chapter{title: "lose a machine", revision: before, damage: (*world).loseMachine}
	case n == 1:
		return chapter{title: powerCut, revision: before, damage: (*world).cutPower}
	case n == 2:
		return chapter{title: "stop a service and edit a file", revision: before, damage: (*world).meddle}
	}
	v := *before
	v.components, v.services = slices.Clone(v.components), slices.Clone(v.services)
	if chance(r, 8) {
		v.services[r.IntN(len(v.services))].label = badLabel
		return chapter{title: "make a mistake", revision: before, mistake: &v}
	}
	title := v.change(r)
	if chance(r, 3) {
		title += " and " + v.change(r)
	}
	return chapter{title: title, revision: &v}
}

const (
	powerCut = "cut the power"
	badLabel = "bad"
)

func (v *revision) change(r *rand.Rand) string {
	for {
		i := r.IntN(len(v.services))
		s, c := &v.services[i], &v.components[i]
		switch n := r.IntN(9); {
		case n == 0 && s.replicas < 3:
			s.replicas++
			return "scale up"
		case n == 1 && (s.replicas > 2 || s.replicas > 1 && !c.cluster):
			s.replicas--
			return "scale down"
		case n == 2:
			s.label += "x"
			return "change a variable"
		case n == 3 && len(c.needs) > 0:
			s.password += "rotated"
			return "rotate a password"
		case n == 4 && len(c.needs) > 0:
			s.user += "u"
			return "rename a user"
		case n == 5:
			c.version++
			return "update a component"
		case n == 6 && len(v.services) < len(v.components):
			v.addService(r)
			return "add a service"
		case n == 7 && len(v.services) > 1:
			v.services = v.services[:len(v.services)-1]
			return "remove a service"
		case n == 8 && len(v.services) > 1:
			v.apart = !v.apart
			return "change a rule"
		}
	}
}

// follows tells whether a service only runs beside another, which decides its replicas.
func (v *revision) follows(i int) bool {
	return i+1 < len(v.services) && slices.ContainsFunc(v.components[i+1].needs, func(n need) bool { return n.local })
}

func (v *revision) design() string {
	target := v.kind
	if v.kind == ownHosts {
		target = "{hosts: [" + strings.Join(hostNames, ", ") + "]}"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "name: %s\ntarget: %s\nservices:\n", siteName, target)
	for i, s := range v.services {
		settings := []string{"label: " + s.label}
		for _, n := range v.components[i].needs {
			settings = append(settings, n.provider+".user: "+s.user)
			if s.password != "" {
				settings = append(settings, n.provider+".password: "+s.password)
			}
		}
		replicas := fmt.Sprintf("replicas: %d, ", s.replicas)
		if v.follows(i) {
			replicas = ""
		}
		fmt.Fprintf(&b, "  %s: {%sset: {%s}}\n", v.components[i].name, replicas, strings.Join(settings, ", "))
	}
	if n := len(v.services); v.apart && n > 1 && !v.follows(n-2) {
		fmt.Fprintf(&b, "placement: {apart: [%s, %s]}\n", v.components[n-2].name, v.components[n-1].name)
	}
	return b.String()
}
