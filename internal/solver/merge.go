package solver

import "slices"

// companions lists, by service, the others that must run on every machine that runs it.
func (r *ranges) companions() [][]int {
	companions := make([][]int, len(r.Services))
	for s := range r.Services {
		for _, leader := range r.leaders[s] {
			companions[leader] = append(companions[leader], s)
		}
		for _, role := range r.roles[s] {
			for _, d := range role.demands {
				if role.local && len(role.providers) == 1 && d.Count > 0 {
					companions[d.service] = append(companions[d.service], s)
				}
			}
		}
	}
	return companions
}

// causes lists the services that give s a reason to be on their machine.
func (r *ranges) causes(s int) []int {
	causes := slices.Clone(r.leaders[s])
	for _, role := range r.roles[s] {
		for _, d := range role.demands {
			if role.local && d.Count > 0 {
				causes = append(causes, d.service)
			}
		}
	}
	return causes
}

// mergeServices numbers the items of the model, and returns the item of each service. Services
// share an item if every machine of a best answer runs one of each or none.
func (r *ranges) mergeServices() (item []int, items int) {
	group := make([]int, len(r.Services))
	for s := range group {
		group[s] = s
	}
	companions := r.companions()
	for merged := true; merged; {
		merged = false
		for leader := range companions {
			for _, s := range companions[leader] {
				if group[s] == group[leader] || r.perMachine[s] != 1 || r.perMachine[leader] != 1 {
					continue
				}
				if slices.Contains(companions[s], leader) || r.onlyFollows(s, leader, group) {
					relabel(group, group[s], group[leader])
					merged = true
				}
			}
		}
	}
	item = make([]int, len(group))
	for s := range group {
		if first := slices.Index(group, group[s]); first < s {
			item[s] = item[first]
		} else {
			item[s] = items
			items++
		}
	}
	return item, items
}

func relabel(group []int, from, to int) {
	for s := range group {
		if group[s] == from {
			group[s] = to
		}
	}
}

// onlyFollows reports whether s, which runs wherever leader does, has no reason to run elsewhere.
func (r *ranges) onlyFollows(s, leader int, group []int) bool {
	elsewhere := func(cause int) bool { return group[cause] != group[leader] }
	heldAlone := func(c Class) bool { return c.Holds[r.Services[s].Name] > c.Holds[r.Services[leader].Name] }
	return r.wantedAnywhere(s) <= r.least[leader] && !r.wants[s].tied() &&
		!slices.ContainsFunc(r.causes(s), elsewhere) &&
		(r.held[s] == 0 || !slices.ContainsFunc(r.Classes, heldAlone))
}
