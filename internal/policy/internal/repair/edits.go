package repair

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
)

// An Edit is a change to a script, with its description.
type Edit struct {
	app.Edit
	Text string
	// harm breaks ties between fixes of one length: an edit that adds to what the author wrote does
	// less than one that takes from it.
	harm int
}

// The harm of each kind of edit, least first.
const (
	adds = 1 + iota
	widens
	removes
	overturns
	throttles
)

// An editor gathers the edits that could mend one property.
type editor struct {
	m      *model.Model
	atoms  []*model.Atom
	shared bool
	edits  []Edit
	seen   map[string]bool
}

func (e *editor) add(edit app.Edit, harm int, text string) {
	if edit.Tag == app.Default && edit.Op != app.AddTag {
		if !e.shared {
			return
		}
		harm++
	}
	if !e.seen[text] {
		e.seen[text], e.edits = true, append(e.edits, Edit{edit, text, harm})
	}
}

// change offers a new form of a block. If the function only borrows the block from default, it also
// offers that as a policy of its own.
func (e *editor) change(f *model.Function, b *model.Block, after app.Block, harm int, how string) {
	e.add(app.Edit{Op: app.ChangeBlock, Tag: b.Owner.Name, Index: b.Index, Block: after}, harm, "in "+b.Name()+", "+how)
	if tag := e.m.Tags[f.Tag]; tag != f.Policy.Name {
		e.add(app.Edit{Op: app.AddTag, Tag: tag, Block: after, Followup: app.Fail}, harm,
			fmt.Sprintf("give %s its own copy of %s, and there %s", tag, b.Name(), how))
	}
}

func (e *editor) setFollowup(t *app.Tag, followup app.Followup, harm int) {
	if t.Followup != "" {
		harm = overturns
	}
	e.add(app.Edit{Op: app.SetFollowup, Tag: t.Name, Followup: followup}, harm, fmt.Sprintf(`give %s "followup: %s"`, t.Name, followup))
}

// tighten offers what stops a step of a counterexample.
func (e *editor) tighten(w *search.Witness) {
	if w == nil {
		return
	}
	for _, part := range w.Parts {
		row := slices.Clone(e.m.Start(part.First.Pool))
		for _, move := range part.Moves {
			if move.Group == nil {
				e.m.Add(row, move.Function, -1)
				continue
			}
			e.stop(&e.m.Functions[move.Function], move.Group.Block, part.First.Pool, row)
			e.m.Add(row, move.Function, 1)
		}
	}
}

// tightenIdle offers what makes a function be refused sooner.
func (e *editor) tightenIdle() {
	crowded := e.m.EmptyRow()
	for f := range e.m.Functions {
		e.m.Add(crowded, f, 1)
	}
	for _, a := range e.atoms {
		if f := &e.m.Functions[a.Function]; a.Wants == nil {
			for _, b := range f.Chain {
				if pools := poolsOf(b); len(pools) > 0 {
					e.stop(f, b, pools[0], crowded)
				}
			}
		}
	}
}

func (e *editor) stop(f *model.Function, b *model.Block, pool int, row model.Row) {
	if b.Owner != f.Policy {
		e.setFollowup(f.Policy, app.Fail, adds)
	}
	for tag, name := range e.m.Tags {
		if e.m.Tagged(row, tag) > 0 && !slices.Contains(b.Needs, tag) && !slices.Contains(b.Avoids, tag) {
			after := *b.Source
			after.Affinity = append(slices.Clip(after.Affinity), app.Rule{Tag: name, Avoid: true})
			e.change(f, b, after, adds, fmt.Sprintf(`add the anti-affinity "!%s"`, name))
		}
	}
	e.narrow(f, b, pool)
	if len(b.Owner.Blocks) > 1 {
		e.add(app.Edit{Op: app.RemoveBlock, Tag: b.Owner.Name, Index: b.Index}, overturns, "remove the block "+b.Name())
	}
	if n, limit := e.m.Instances(row), b.Source.Limits.Instances; n > 0 && (!limit.Given || n < limit.Value) {
		after := *b.Source
		after.Limits.Instances = app.Limit{Given: true, Value: n}
		e.change(f, b, after, throttles, fmt.Sprintf("set max_concurrent_invocations to %d", n))
	}
}

// loosen offers what gives more room to the tags of the condition, and to the partners they need.
func (e *editor) loosen() {
	var tags []int
	for _, a := range e.atoms {
		if a.Wants == nil {
			tags = append(tags, e.m.Functions[a.Function].Tag)
		}
		for _, want := range a.Wants {
			tags = append(tags, want.Tag)
		}
	}
	done := map[int]bool{}
	for ; len(tags) > 0; tags = tags[1:] {
		i := slices.IndexFunc(e.m.Functions, func(f model.Function) bool { return f.Tag == tags[0] })
		if i < 0 || done[tags[0]] {
			continue
		}
		done[tags[0]] = true
		e.free(&e.m.Functions[i])
		for _, b := range e.m.Functions[i].Chain {
			tags = append(tags, b.Needs...)
		}
	}
}

func (e *editor) free(f *model.Function) {
	if tag := e.m.Tags[f.Tag]; f.Policy == nil {
		e.add(app.Edit{Op: app.AddTag, Tag: tag, Block: app.Block{Items: []app.Item{{Set: true}}}, Followup: app.Fail}, widens,
			"give "+tag+" a policy with all workers")
		return
	}
	if f.Policy.Name != app.Default && !f.Policy.FallsBack(e.m.Defaults) && e.m.Script.Tag(app.Default) != nil {
		e.setFollowup(f.Policy, app.FallBack, removes)
	}
	for _, b := range f.Chain {
		for i, rule := range b.Source.Affinity {
			after := *b.Source
			after.Affinity = slices.Concat(after.Affinity[:i], after.Affinity[i+1:])
			e.change(f, b, after, removes, fmt.Sprintf("remove the rule %q", rule))
			if !rule.Avoid { // the wish stays, as a preference
				e.add(app.Edit{Op: app.InsertBlock, Tag: b.Owner.Name, Index: b.Index + 1, Block: after}, adds,
					fmt.Sprintf("after %s, add a copy of it without the affinity %q", b.Name(), rule))
			}
		}
		e.unthrottle(f, b)
		e.widen(f, b)
	}
}

func (e *editor) unthrottle(f *model.Function, b *model.Block) {
	after, limited := *b.Source, b.Source.Limits != app.Limits{}
	after.Limits, after.Items = app.Limits{}, slices.Clone(after.Items)
	for i, item := range after.Items {
		after.Items[i].Limits, limited = app.Limits{}, limited || item.Limits != app.Limits{}
	}
	if limited {
		e.change(f, b, after, removes, `remove "invalidate"`)
	}
	if b.Source.Fragile() && slices.ContainsFunc(e.atoms, func(a *model.Atom) bool { return a.Wants == nil }) {
		after := *b.Source
		after.Tolerance = app.AnyZone
		e.change(f, b, after, removes, `set topology_tolerance to "all"`)
	}
}
