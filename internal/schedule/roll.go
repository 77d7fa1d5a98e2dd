package schedule

import "slices"

// roll has the replicas of each service take turns: one is drained, updated, seen to be healthy and
// put back in use before the next is touched. The order that the plan already has comes first, so a
// step that cannot wait for its turn runs outside it. No two turns of healthy replicas overlap.
func (b *builder) roll() error {
	d := b.disturbances()
	var rolls [][]*turn
	for _, s := range b.Layout.Topology.Services {
		if turns := d.turns(s); len(turns) > 0 {
			rolls = append(rolls, turns)
		}
	}
	if len(rolls) == 0 {
		return nil
	}
	for _, t := range slices.Concat(rolls...) {
		if t.drain != nil {
			b.graph.add(t.drain)
		}
		b.graph.add(t.resume)
	}
	o, err := newOrdering(&b.graph)
	if err != nil {
		return err
	}
	for _, turns := range rolls {
		if err := d.chain(o, turns); err != nil {
			return err
		}
	}
	for _, turns := range rolls {
		d.spareRequirers(o, turns)
	}
	for _, t := range slices.Concat(rolls...) {
		o.drainLate(t)
	}
	return nil
}

// chain puts the turns of healthy replicas one after another, behind those of the unwell.
func (d *disturbances) chain(o *ordering, turns []*turn) error {
	var earlier []*node
	for _, t := range turns {
		if err := d.await(o, t); err != nil {
			return err
		}
		gate := earlier
		if t.unwell {
			gate = nil
		}
		if t.drain != nil {
			o.each(gate, t.drain)
			o.add(t.drain, t.resume)
			gate = []*node{t.drain}
		}
		for _, n := range t.work {
			o.add(n, t.resume)
			o.each(gate, n)
		}
		if !t.unwell {
			earlier = nil
		}
		earlier = append(earlier, t.resume)
	}
	return nil
}

// await puts a turn's own steps after those that yield the values which they use.
func (d *disturbances) await(o *ordering, t *turn) error {
	sources, err := d.awaited(t.resume, d.Health, d.Resume)
	o.each(o.yielding(sources), t.resume)
	if err != nil || t.drain == nil {
		return err
	}
	sources, err = d.awaited(t.drain, d.Settle, d.Drain)
	o.each(o.yielding(sources), t.drain)
	return err
}

// spareRequirers keeps a requirer from being reloaded, and so forgetting a drain, during a roll. One
// that is unwell is mended first.
func (d *disturbances) spareRequirers(o *ordering, turns []*turn) {
	last := turns[len(turns)-1].resume
	seen := map[string]bool{}
	for _, t := range turns {
		for _, key := range t.resume.Bindings {
			requirer := d.Layout.Instance(d.Layout.Binding(key).Requirer)
			if d.unwell(requirer) {
				o.each(d.own[requirer.Name], t.resume)
			} else if !seen[requirer.Name] {
				seen[requirer.Name] = true
				for _, n := range d.own[requirer.Name] {
					o.add(last, n)
				}
			}
		}
	}
}

// drainLate keeps a replica in use until all that its update waits for is done.
func (o *ordering) drainLate(t *turn) {
	if t.drain == nil {
		return
	}
	for _, n := range t.work {
		o.each(slices.Clone(n.after), t.drain)
	}
}
