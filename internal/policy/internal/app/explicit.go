package app

import (
	"cmp"
	"slices"
)

// Explicit returns the script with every default spelt out, so that it means the same whatever
// defaults its reader has.
func (s *Script) Explicit(d Defaults) *Script {
	full := &Script{File: s.File, Tags: slices.Clone(s.Tags)}
	for i := range full.Tags {
		t := &full.Tags[i]
		t.Strategy, t.Followup, t.Blocks = cmp.Or(t.Strategy, BestFirst), cmp.Or(t.Followup, d.Followup), slices.Clone(t.Blocks)
		if t.Name == Default {
			t.Followup = Fail
		}
		for j := range t.Blocks {
			t.Blocks[j].spellOut(d)
		}
	}
	return full
}

func (b *Block) spellOut(d Defaults) {
	b.Strategy = cmp.Or(b.Strategy, d.Strategy)
	b.Limits.Percent = cmp.Or(b.Limits.Percent, Limit{Given: true, Value: 100})
	if b.Controller != "" {
		b.Tolerance = cmp.Or(b.Tolerance, AnyZone)
	}
	if b.value("workers") == `"*"` {
		return
	}
	b.Items = slices.Clone(b.Items)
	for i := range b.Items {
		item := &b.Items[i]
		if item.Set {
			item.Strategy = cmp.Or(item.Strategy, b.Strategy)
		}
		if item.Set || item.Limits != (Limits{}) {
			item.Limits = item.Limits.Over(b.Limits)
		}
	}
}
