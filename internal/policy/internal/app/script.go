// Package app reads, writes and edits scripts in APP, the language of Allocation Priority Policies.
package app

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// Default is the tag that others fall back on.
const Default = scenario.DefaultTag

// A Script is a policy for each tag. What it leaves out is empty.
type Script struct {
	File string
	// Source is the text that was parsed, as UTF-8 with LF line ends.
	Source string
	Tags   []Tag
}

// Tag returns the policy of a tag, or nil.
func (s *Script) Tag(name string) *Tag {
	if i := slices.IndexFunc(s.Tags, func(t Tag) bool { return t.Name == name }); i >= 0 {
		return &s.Tags[i]
	}
	return nil
}

// A Strategy chooses among valid workers, or among blocks.
type Strategy string

// The strategies, spelt as the platforms take them.
const (
	BestFirst Strategy = "best-first"
	Random    Strategy = "random"
	Platform  Strategy = "platform"
)

// A Followup says what happens when no block of a tag has a valid worker.
type Followup string

// The followups.
const (
	FallBack Followup = "default"
	Fail     Followup = "fail"
)

// A Tolerance says who may stand in for a controller that is down.
type Tolerance string

// The tolerances.
const (
	AnyZone  Tolerance = "all"
	SameZone Tolerance = "same"
	Nobody   Tolerance = "none"
)

// Defaults are what a platform takes for what a script leaves out.
type Defaults struct {
	Strategy Strategy
	Followup Followup
}

// A Tag is the policy of the functions that carry its name.
type Tag struct {
	Name     string
	Blocks   []Block
	Strategy Strategy
	Followup Followup

	At, StrategyAt, FollowupAt diag.Position
	// optionsAt is the key beside which a followup belongs, or is zero if it goes among the blocks.
	optionsAt diag.Position
}

// FallsBack tells whether the blocks of default follow the tag's own.
func (t *Tag) FallsBack(d Defaults) bool {
	return t.Name != Default && cmp.Or(t.Followup, d.Followup) == FallBack
}

// BlockName is what traces and messages call a block.
func BlockName(tag string, index int) string { return fmt.Sprintf("%s[%d]", tag, index) }

// A Block offers workers, on conditions.
type Block struct {
	Items      []Item
	Strategy   Strategy
	Limits     Limits
	Affinity   []Rule
	Controller string
	Tolerance  Tolerance

	At diag.Position
	// keys holds the place of each key that was written.
	keys map[string]diag.Position
}

// Fragile tells whether the block is narrowed or lost when its controller is down.
func (b *Block) Fragile() bool {
	return b.Controller != "" && (b.Tolerance == SameZone || b.Tolerance == Nobody)
}

// Has tells whether the block has a rule.
func (b *Block) Has(tag string, avoid bool) bool {
	return slices.ContainsFunc(b.Affinity, func(r Rule) bool { return r.Tag == tag && r.Avoid == avoid })
}

// An Item is a worker's name, or with Set a label. The set without a name is all workers.
type Item struct {
	Name     string
	Set      bool
	Strategy Strategy
	Limits   Limits
	At       diag.Position
}

// Everyone tells whether the item is all workers.
func (i Item) Everyone() bool { return i.Set && i.Name == "" }

func (i Item) String() string {
	switch {
	case i.Everyone():
		return "all workers"
	case i.Set:
		return "the set " + i.Name
	}
	return i.Name
}

// A Limit is a threshold, if Given.
type Limit struct {
	Given bool
	Value int
}

// Limits are the conditions of "invalidate".
type Limits struct{ Percent, Instances Limit }

// Over returns the limits, with the inherited ones for those that are not given.
func (l Limits) Over(inherited Limits) Limits {
	return Limits{cmp.Or(l.Percent, inherited.Percent), cmp.Or(l.Instances, inherited.Instances)}
}

// A Rule wants an instance of a tag on the worker, or with Avoid wants none.
type Rule struct {
	Tag   string
	Avoid bool
	At    diag.Position
}

func (r Rule) String() string {
	if r.Avoid {
		return "!" + r.Tag
	}
	return r.Tag
}
