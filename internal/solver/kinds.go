package solver

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// addKinds turns classes into kinds, merging those that can hold the same at the same cost.
// It reports whether every running machine can keep what it holds.
func (c *compiled) addKinds() bool {
	kinds := make([]packing.Kind, len(c.contenders))
	spare := make([]int, len(c.model.Items))
	for i, item := range c.model.Items {
		spare[i] = item.Max
	}
	groups := map[string]int{}
	for k, class := range c.contenders {
		kinds[k] = c.newKind(class)
		kinds[k].Group = c.group(class, groups)
		for i, least := range kinds[k].Least {
			spare[i] -= least
		}
	}
	known := map[string]int{}
	for i, kind := range kinds {
		class := c.contenders[i]
		if !c.fit(&kind, spare) {
			if kind.Min > 0 {
				return false
			}
			continue
		}
		key := kindKey(&kind)
		if k, ok := known[key]; ok {
			c.model.Kinds[k].Min += kind.Min
			c.model.Kinds[k].Max = min(c.model.Kinds[k].Max+kind.Max, maxInstances)
			c.classes[k] = append(c.classes[k], class)
			continue
		}
		known[key] = len(c.model.Kinds)
		c.model.Kinds, c.classes = append(c.model.Kinds, kind), append(c.classes, []int{class})
	}
	c.dropDominatedKinds()
	return true
}

// group numbers the classes by the sites that they belong to.
func (c *compiled) group(class int, groups map[string]int) int {
	if class >= c.realClasses {
		return -1
	}
	var key []byte
	for i, on := range c.sites {
		if on[class] {
			key = binary.AppendUvarint(key, uint64(i))
		}
	}
	if _, known := groups[string(key)]; !known {
		groups[string(key)] = len(groups)
	}
	return groups[string(key)]
}

// newKind leaves out the cost of a running machine, which every answer pays.
func (c *compiled) newKind(index int) packing.Kind {
	class, virtual, items := &c.Classes[index], index >= c.realClasses, len(c.model.Items)
	kind := packing.Kind{
		Cost: class.Cost, Max: c.stocks[index], Room: slices.Clone(c.room[index]),
		Virtual: virtual, Least: make([]int, items), Most: slices.Repeat([]int{maxInstances}, items),
	}
	if class.running() {
		kind.Cost, kind.Min = 0, 1
	}
	for s, i := range c.item {
		service := &c.Services[s]
		kind.Least[i] = max(kind.Least[i], class.Holds[service.Name])
		kind.Most[i] = min(kind.Most[i], c.perMachine[s])
		if class.unmetNeed(service) != nil || virtual != c.isVariable(s) {
			kind.Most[i] = 0
		}
	}
	return kind
}

// fit takes what a kind must hold out of its room, and trims away what could never be used, so
// that more kinds turn out equal. It reports whether the kind can hold a pattern at all.
func (c *compiled) fit(kind *packing.Kind, spare []int) bool {
	for i, item := range c.model.Items {
		if kind.Least[i] > kind.Most[i] || spare[i] < 0 {
			return false
		}
		for r, use := range item.Uses {
			if kind.Room[r] -= use * int64(kind.Least[i]); kind.Room[r] < 0 {
				return false
			}
		}
	}
	usable, step := make([]int64, len(kind.Room)), make([]int64, len(kind.Room))
	for i, item := range c.model.Items {
		extra := int64(min(kind.Most[i]-kind.Least[i], spare[i]))
		for r, use := range item.Uses {
			if use > 0 {
				extra = min(extra, kind.Room[r]/use)
			}
		}
		kind.Most[i] = kind.Least[i] + int(extra)
		for r, use := range item.Uses {
			usable[r] += min(use*extra, kind.Room[r]-usable[r])
			step[r] = packing.GCD(step[r], use*min(extra, 1))
		}
	}
	for r := range kind.Room {
		kind.Room[r] = usable[r] - usable[r]%max(step[r], 1)
	}
	return slices.ContainsFunc(kind.Most, func(most int) bool { return most > 0 })
}

func kindKey(kind *packing.Kind) string {
	key := binary.AppendVarint(binary.AppendVarint(make([]byte, 0, 128), kind.Cost), int64(kind.Group))
	for _, room := range kind.Room {
		key = binary.AppendVarint(key, room)
	}
	for i := range kind.Least {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(kind.Least[i])), int64(kind.Most[i]))
	}
	return string(key)
}

// dropDominatedKinds drops a kind if kinds that cost no more, and can hold whatever it can, have
// enough machines for any answer. It leaves the kinds in order of cost.
func (c *compiled) dropDominatedKinds() {
	order := make([]int, len(c.model.Kinds))
	for k := range order {
		order[k] = k
	}
	all, classes := c.model.Kinds, c.classes
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(all[a].Cost, all[b].Cost), slices.Compare(all[b].Room, all[a].Room), slices.Compare(all[b].Most, all[a].Most))
	})
	c.model.Kinds, c.classes = nil, nil
	enough := c.machines
	for _, k := range order {
		better := 0
		for i := 0; i < len(c.model.Kinds) && better < enough && all[k].Min == 0; i++ {
			if rival := &c.model.Kinds[i]; rival.Min == 0 && rival.Covers(&all[k]) {
				better += rival.Max
			}
		}
		if all[k].Min > 0 || better < enough {
			c.model.Kinds, c.classes = append(c.model.Kinds, all[k]), append(c.classes, classes[k])
		}
	}
}
