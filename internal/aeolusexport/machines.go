package aeolusexport

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

const (
	mebibyte = 1 << 20
	// plenty is what a machine has of a resource that only says what the machine is.
	plenty = 100_000
	// mostListed bounds the machines written out one by one, which is the only form that Zephyrus reads.
	mostListed = 10_000
)

// A kind is an offer with one of its systems.
type kind struct {
	inventory.Machine
	stem string
	// used lists the layout's machines of the kind.
	used []string
}

var notInNames = lazy.Regexp(`[^A-Za-z0-9_-]+`)

func plainName(text string) string { return notInNames().ReplaceAllString(text, "_") }

// addKinds takes the layout's machines first, since a running one may no longer be on offer.
func (e *exporter) addKinds(offers []placement.Offer) {
	byID, stems, targets := map[[3]string]*kind{}, map[string]bool{}, map[string]bool{}
	add := func(m inventory.Machine) *kind {
		id := [3]string{m.Target, m.Offer, m.System}
		if byID[id] == nil {
			stem := plainName(m.Offer + "_" + m.System)
			for stems[stem] {
				stem += "_"
			}
			byID[id], stems[stem], targets[m.Target] = &kind{Machine: m, stem: stem}, true, true
			e.kinds = append(e.kinds, byID[id])
		}
		return byID[id]
	}
	for _, m := range e.Machines {
		k := add(*m)
		k.used = append(k.used, m.Name)
	}
	for _, o := range offers {
		for _, system := range o.Systems {
			// A machine of the layout has only the features that it was ordered with.
			add(inventory.Machine{Target: o.Target, Offer: o.Name, System: system, Architecture: o.Architecture,
				Features: o.Features, Resources: o.Resources, Cents: o.Cents, Owned: o.Owned}).Features = o.Features
		}
	}
	slices.SortStableFunc(e.kinds, func(a, b *kind) int { return cmp.Compare(a.Cents, b.Cents) })
	if len(targets) > 1 {
		e.refuse("several targets (%s)", strings.Join(slices.Sorted(maps.Keys(targets)), ", "))
	}
}

// needs lists what a service's machine must be: for each inner list, one of those.
func needs(s *topology.Service) [][]string {
	lists := [][]string{s.Component.Systems, s.Component.Architectures}
	for _, feature := range s.Component.Features {
		lists = append(lists, []string{feature})
	}
	return slices.DeleteFunc(lists, func(labels []string) bool { return len(labels) == 0 })
}

func needName(labels []string) string { return "is-" + plainName(strings.Join(labels, "-or-")) }

func (k *kind) meets(labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool {
		return label == k.System || label == k.Architecture || slices.Contains(k.Features, label)
	})
}

// unit is the one in which a design's rules count a resource.
func unit(resource string) int64 {
	if resource == "memory" || resource == "disk" {
		return mebibyte
	}
	return 1
}

func (e *exporter) consumption(s *topology.Service) zephyrus.Map[int64] {
	amounts := zephyrus.Map[int64]{}
	for _, name := range slices.Sorted(maps.Keys(s.Resources())) {
		if s.Resources()[name]%unit(name) != 0 {
			e.refuse("the %s of %s, which is not a whole number of MiB", name, s.Name)
		}
		amounts[name] = s.Resources()[name] / unit(name)
	}
	for _, labels := range needs(s) {
		amounts[needName(labels)] = 1
	}
	return amounts
}

func (e *exporter) location(k *kind, name string) zephyrus.Location {
	l := zephyrus.Location{Name: name, Repository: k.System, Cost: k.Cents, Resources: zephyrus.Map[int64]{}}
	for resource, amount := range k.Resources {
		l.Resources[resource] = amount / unit(resource)
	}
	for _, s := range e.services {
		for _, labels := range needs(s) {
			if k.meets(labels) {
				l.Resources[needName(labels)] = plenty
			}
		}
	}
	return l
}

func (k *kind) machineName(index int) string { return fmt.Sprintf("%s-%d", k.stem, index+1) }

func emptyConfiguration() *zephyrus.Configuration {
	return &zephyrus.Configuration{Version: 1, Locations: []zephyrus.Location{}, Components: []zephyrus.Component{}, Bindings: []zephyrus.Binding{}}
}

// onOffer has enough machines of each kind to give every instance its own.
func (e *exporter) onOffer() *zephyrus.Configuration {
	c := emptyConfiguration()
	for _, k := range e.kinds {
		l, n := e.location(k, k.stem), len(e.Instances)
		if k.Owned {
			n = 1
		}
		if n*len(e.kinds) > mostListed {
			l.Count = n
			c.Locations = append(c.Locations, l)
			continue
		}
		for i := range n {
			l.Name = k.machineName(i)
			c.Locations = append(c.Locations, l)
		}
	}
	return c
}

func (e *exporter) final() *zephyrus.Configuration {
	c, names := emptyConfiguration(), map[string]string{}
	for _, k := range e.kinds {
		for i, machine := range k.used {
			names[machine] = k.machineName(i)
			c.Locations = append(c.Locations, e.location(k, names[machine]))
		}
	}
	for _, i := range e.Instances {
		s := e.Service(i)
		c.Components = append(c.Components, zephyrus.Component{Name: i.Name, Type: typeName(s), State: s.Goal().Name, Location: names[i.Machine]})
	}
	for _, b := range e.Bindings {
		c.Bindings = append(c.Bindings, zephyrus.Binding{Port: portName(e.Wire(b)), Requirer: b.Requirer, Provider: b.Provider})
	}
	return c
}
