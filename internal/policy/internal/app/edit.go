package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
)

// An Op is a kind of edit.
type Op int

// The kinds of edit. AddTag gives a tag that has no policy one Block, and a Followup.
const (
	SetFollowup Op = iota
	ChangeBlock
	InsertBlock
	RemoveBlock
	AddTag
)

// An Edit is one change to the policy of a tag.
type Edit struct {
	Op  Op
	Tag string
	// Index is the block that is changed or removed, or the place of the new one, which is not first.
	Index    int
	Block    Block
	Followup Followup
}

// With returns the script as it is after an edit, without a Source.
func (s *Script) With(e Edit) *Script {
	after := &Script{File: s.File, Tags: slices.Clone(s.Tags)}
	switch t := after.Tag(e.Tag); e.Op {
	case AddTag:
		after.Tags = append(after.Tags, Tag{Name: e.Tag, Blocks: []Block{e.Block}, Followup: e.Followup})
	case SetFollowup:
		t.Followup = e.Followup
	case ChangeBlock:
		t.Blocks = slices.Concat(t.Blocks[:e.Index], []Block{e.Block}, t.Blocks[e.Index+1:])
	case InsertBlock:
		t.Blocks = slices.Concat(t.Blocks[:e.Index], []Block{e.Block}, t.Blocks[e.Index:])
	case RemoveBlock:
		t.Blocks = slices.Concat(t.Blocks[:e.Index], t.Blocks[e.Index+1:])
	}
	return after
}

// Rewrite makes an edit in the script's text, and keeps every comment. It tries the least intrusive
// way first, and takes the first whose result reads back as the edited script.
func (s *Script) Rewrite(e Edit) (*Script, error) {
	want := s.With(e).String()
	source := text(strings.Split(strings.TrimSuffix(s.Source, "\n"), "\n"))
	whole := append(source.comments(1, len(source)), strings.Split(strings.TrimSuffix(want, "\n"), "\n")...)
	for _, attempt := range append(s.attempts(source, e), whole) {
		if got, err := Parse(s.File, []byte(strings.Join(attempt, "\n")+"\n")); err == nil && got.String() == want {
			return got, nil
		}
	}
	return nil, fmt.Errorf("cannot write the change to %s: the result does not read back the same", e.Tag)
}

var followupValue = lazy.Regexp(`(?i)^([^#]*?followup["']? *: *["']?)\w+`)

func (s *Script) attempts(source text, e Edit) []text {
	switch t := s.Tag(e.Tag); e.Op {
	case AddTag:
		lines := s.With(e).Tag(e.Tag).lines()
		asMap := slices.Concat([]string{lines[0][2:]}, lines[1:len(lines)-1], []string{"    - " + lines[len(lines)-1][2:]})
		margin := indentOf(source[s.Tags[0].At.Line-1])
		return []text{source.insert(len(source), margin, lines...), source.insert(len(source), margin, asMap...)}
	case SetFollowup:
		return t.followupAttempts(source, e.Followup)
	case InsertBlock:
		above := t.Blocks[e.Index-1].At
		return []text{source.insert(source.endOfItem(above), indentOf(source[source.dashLine(above)-1]), e.Block.lines()...)}
	case RemoveBlock:
		at := t.Blocks[e.Index].At
		return []text{source.remove(source.dashLine(at), source.endOfItem(at))}
	default:
		return t.Blocks[e.Index].changeAttempts(source, &e.Block)
	}
}

func (t *Tag) followupAttempts(source text, followup Followup) []text {
	if line := t.FollowupAt.Line; line > 0 {
		changed := slices.Clone(source)
		changed[line-1] = followupValue().ReplaceAllString(source[line-1], "${1}"+string(followup))
		return []text{changed}
	}
	field := "followup: " + string(followup)
	if at := t.optionsAt; at.Line > 0 {
		return []text{source.insert(source.end(at.Line, at.Column-1, false), at.Column-1, field)}
	}
	last := t.Blocks[len(t.Blocks)-1].At
	return []text{source.insert(source.endOfItem(last), indentOf(source[source.dashLine(last)-1]), "- "+field)}
}

func (b *Block) changeAttempts(source text, after *Block) []text {
	var attempts []text
	for _, key := range blockKeys {
		value := after.value(key)
		switch at, written := b.keys[key]; {
		case value == b.value(key):
		case !written:
			attempts = append(attempts, source.insert(source.endOfItem(b.At), b.At.Column-1, key+": "+value))
		case value == "":
			attempts = append(attempts, source.remove(at.Line, source.endOfField(at)))
		default:
			attempts = append(attempts, b.changeList(source, key, after), source.replace(at, source.endOfField(at), key+": "+value))
		}
	}
	end := source.endOfItem(b.At)
	return append(attempts, source.replace(b.At, end, "{"+strings.Join(after.fields(), ", ")+"}"))
}

// changeList adds a line to a list that has one item on each, or takes one away.
func (b *Block) changeList(source text, key string, after *Block) text {
	var places []diag.Position
	if key == "workers" {
		for _, item := range b.Items {
			places = append(places, item.At)
		}
	} else {
		for _, rule := range b.Affinity {
			places = append(places, rule.At)
		}
	}
	old, wanted := b.entries(key), after.entries(key)
	if len(old) == 0 || places[0].Line == b.keys[key].Line {
		return source
	}
	if last := places[len(places)-1]; len(wanted) > len(old) {
		entry := wanted[len(old)]
		if strings.Contains(source[last.Line-1], "wrk:") && entry[0] != '{' {
			entry = "wrk: " + entry
		}
		return source.insert(source.endOfItem(last), indentOf(source[last.Line-1]), "- "+entry)
	}
	for i, at := range places {
		if i == len(wanted) || old[i] != wanted[i] {
			return source.remove(at.Line, source.endOfItem(at))
		}
	}
	return source
}
