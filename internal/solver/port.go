package solver

import "slices"

// endless stands for a capacity that cannot be used up.
const endless = 1<<31 - 1

// A port is the providers of one port and the demands on it, either within one machine or across all.
type port struct {
	name      string
	local     bool
	providers []provider
	demands   []demand
}

type provider struct {
	service, capacity int
}

type demand struct {
	service int
	Requirement
}

// limited reports whether some provider's capacity can be used up.
func (p *port) limited() bool {
	return slices.ContainsFunc(p.providers, func(q provider) bool { return q.capacity < endless })
}

// A tally gives a number of instances by service.
type tally func(service int) int

// watchers counts the requirements that bind to every provider.
func (p *port) watchers(count tally) int {
	sum := 0
	for _, d := range p.demands {
		if d.All {
			sum += count(d.service)
		}
	}
	return sum
}

// scarce returns a demand that has instances but too few providers, or nil.
func (p *port) scarce(count tally) *demand {
	supply := 0
	for _, q := range p.providers {
		supply += count(q.service)
	}
	for i, d := range p.demands {
		if supply < d.Count && count(d.service) > 0 {
			return &p.demands[i]
		}
	}
	return nil
}

// swamped returns a provider that has instances but cannot serve all the watchers, or nil.
func (p *port) swamped(count tally) *provider {
	watchers := p.watchers(count)
	for i, q := range p.providers {
		if q.capacity < watchers && count(q.service) > 0 {
			return &p.providers[i]
		}
	}
	return nil
}

// greediest counts the requirements for at least level providers, watchers aside, and their bindings.
func (p *port) greediest(level int, count tally) (requirers, bindings int) {
	for _, d := range p.demands {
		if !d.All && d.Count >= level {
			requirers += count(d.service)
			bindings += count(d.service) * d.Count
		}
	}
	return requirers, bindings
}

// overloaded returns a level whose greediest requirers want more bindings than the providers can
// give them, each provider serving each requirer once; or 0. By the Gale-Ryser theorem, bindings
// exist if there is none.
func (p *port) overloaded(count tally) int {
	watchers := p.watchers(count)
	for _, d := range p.demands {
		if d.All {
			continue
		}
		requirers, wanted := p.greediest(d.Count, count)
		for _, q := range p.providers {
			wanted -= count(q.service) * min(max(q.capacity-watchers, 0), requirers)
		}
		if wanted > 0 {
			return d.Count
		}
	}
	return 0
}

// bindable reports whether so many instances can be bound.
func (p *port) bindable(count tally) bool {
	return p.scarce(count) == nil && p.swamped(count) == nil && p.overloaded(count) == 0
}

// enough is a number of instances of a provider beyond which one more never helps, given at most
// so many requirers.
func (p *port) enough(q provider, count tally) int {
	distinct := 0
	for _, d := range p.demands {
		if count(d.service) > 0 {
			distinct = max(distinct, d.Count)
		}
	}
	if q.capacity == endless || q.capacity == 0 {
		return distinct
	}
	_, bindings := p.greediest(1, count)
	return max(distinct, divideUp(bindings, max(q.capacity-p.watchers(count), 1)))
}

func divideUp(a, b int) int { return (a + b - 1) / b }

func (p *port) requirers() []int {
	services := make([]int, len(p.demands))
	for i, d := range p.demands {
		services[i] = d.service
	}
	return services
}

func (p *port) providerServices() []int {
	services := make([]int, len(p.providers))
	for i, q := range p.providers {
		services[i] = q.service
	}
	return services
}
