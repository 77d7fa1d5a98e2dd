package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// The limits of a script.
const (
	MaxFileSize = 1 << 20
	maxTags     = 1000
)

var (
	tagOptions = []string{"followup", "strategy"}
	blockKeys  = []string{"workers", "strategy", "invalidate", "affinity", "controller", "topology_tolerance"}
)

// Parse reads a script in any of the layouts in use. Its error is a diag.List.
func Parse(file string, data []byte) (*Script, error) {
	if len(data) > MaxFileSize {
		return nil, diag.Error(diag.Position{File: file}, "the script is larger than the limit of "+units.FormatSize(MaxFileSize), "check that it is the right file")
	}
	source, err := yamlfile.Decode(file, data)
	if err != nil {
		return nil, err
	}
	text, moved := asYAML(string(source))
	s := &Script{File: file, Source: string(source)}
	f, err := yamlfile.Parse(file, []byte(text), yamlfile.Limits{Bytes: 4 * MaxFileSize, Depth: 16, Values: 200_000})
	if err == nil {
		s.read(f.Root())
		if len(s.Tags) == 0 && len(f.Problems) == 0 {
			f.Root().Fail("the script has no tags", `start with "- default:" and a block such as "- workers: '*'"`)
		}
		err = f.Problems.Err()
	}
	if problems, found := errors.AsType[diag.List](err); found {
		for i, p := range problems {
			if moved[p.At.Line] {
				p.At.Column = max(p.At.Column-2, 1)
			}
			problems[i] = diag.Problem{At: p.At, Message: unmask(p.Message), Suggestion: p.Suggestion}
		}
		return nil, problems
	}
	return s, err
}

func (s *Script) read(root yamlfile.Node) {
	lines := strings.Split(s.Source, "\n")
	for _, item := range root.Items() {
		if item.Kind() != yamlfile.Map {
			item.Fail("a tag was expected here", `write "- NAME:", with its blocks below it`)
			continue
		}
		var tags, options, aside []yamlfile.Entry
		for _, entry := range item.Entries() {
			switch {
			case slices.Contains(tagOptions, entry.Name):
				options = append(options, entry)
			case strings.HasPrefix(entry.Name, "x-") && !holdsBlocks(entry, lines):
				aside = append(aside, entry)
			case len(tags) > 0 && entry.Value.Kind() == yamlfile.Scalar && root.Kind() == yamlfile.List:
				entry.Key.Fail("unknown key "+diag.Quote(entry.Name)+" beside a tag", diag.Suggest(entry.Name, tagOptions))
			default:
				tags = append(tags, entry)
			}
		}
		if len(tags) == 0 && len(options) > 0 {
			tags = aside // the options are theirs, not those of the tag above
		}
		for _, entry := range tags {
			if len(s.Tags) == maxTags {
				entry.Key.Fail(fmt.Sprintf("there are more tags than the limit of %d", maxTags), "split the script")
				return
			}
			s.readTag(entry, root.Kind() == yamlfile.List && len(tags) == 1)
		}
		for _, option := range options {
			if len(s.Tags) == 0 || len(tags) > 1 {
				option.Key.Fail(fmt.Sprintf("it is not clear which tag this %q belongs to", option.Name), "indent it under its tag")
				continue
			}
			s.Tags[len(s.Tags)-1].readOption(option.Name, option.Value)
		}
	}
}

// holdsBlocks tells a tag whose name starts with "x-" from a place to keep anchors.
func holdsBlocks(entry yamlfile.Entry, lines []string) bool {
	n, line := entry.Value, entry.Key.At.Line
	anchored := line >= 1 && line <= len(lines) && anchorsIn(lines[line-1]) != nil
	return slices.Contains(n.Keys(), "blocks") || slices.Contains(n.Keys(), "workers") && !anchored ||
		n.Kind() == yamlfile.List && slices.ContainsFunc(n.Items(), func(i yamlfile.Node) bool { return slices.Contains(i.Keys(), "workers") })
}

func (s *Script) readTag(entry yamlfile.Entry, alone bool) {
	t := Tag{Name: name(entry.Key, token(entry.Key)), At: entry.Key.At}
	if alone {
		t.optionsAt = t.At
	}
	if earlier := s.Tag(t.Name); earlier != nil && t.Name != "" {
		entry.Key.Fail("the tag "+diag.Quote(t.Name)+" is repeated", fmt.Sprintf("merge it with the one on line %d", earlier.At.Line))
	}
	body := entry.Value
	if slices.Contains(body.Keys(), "blocks") {
		fields := body.Fields("blocks", "followup", "strategy")
		for _, option := range tagOptions {
			t.readOption(option, fields.Get(option))
		}
		t.optionsAt, body = body.At, fields.Get("blocks")
	}
	if entry.Name == "workers" || entry.Name == "affinity" || entry.Name == "invalidate" {
		entry.Key.Fail(fmt.Sprintf("%q is not under a tag", entry.Name), "indent its block further than the name of its tag")
	} else if !t.readBlocks(body) {
		entry.Key.Fail("the tag "+diag.Quote(t.Name)+" has no blocks", `give it one, such as "- workers: '*'"`)
	}
	s.Tags = append(s.Tags, t)
}

// readBlocks tells whether there was anything that is meant as a block.
func (t *Tag) readBlocks(list yamlfile.Node) (found bool) {
	// In the oldest layout a controller is an item of its own, and holds for the blocks after it.
	var standing Block
	var unused *yamlfile.Node
	for _, item := range list.Items() {
		keys := item.Keys()
		switch {
		case within(keys, tagOptions...):
			for _, entry := range item.Entries() {
				t.readOption(entry.Name, entry.Value)
			}
			continue
		case within(keys, "controller", "topology_tolerance"):
			standing, unused = Block{}, &item
			standing.readController(item.Fields(blockKeys...))
		default:
			t.Blocks, unused = append(t.Blocks, t.readBlock(item, standing)), nil
		}
		found = true
	}
	if unused != nil {
		unused.Fail("this controller has no workers", `add "workers" to its block`)
	}
	return found
}

func within(keys []string, allowed ...string) bool {
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(allowed, key) })
}

func (t *Tag) readOption(key string, n yamlfile.Node) {
	if !n.Written() || !n.Require("give it a value, or remove it") {
		return
	}
	at := &t.StrategyAt
	if key == "followup" {
		at, t.Followup = &t.FollowupAt, Followup(n.OneOf(string(FallBack), string(Fail)))
	} else {
		t.Strategy = readStrategy(n)
	}
	if at.Line > 0 {
		n.Fail(fmt.Sprintf("the tag %s already has a %s, on line %d", diag.Quote(t.Name), key, at.Line), "keep one")
	}
	*at = n.At
}

func token(n yamlfile.Node) string { return unmask(n.Token()) }

// name refuses what no worker, label or tag can be called.
func name(n yamlfile.Node, text string) string {
	if strings.ContainsAny(text, "*!, \t\n") {
		n.Fail(diag.Quote(text)+" is not a name", `separate names with commas; "!" goes only before a tag under "affinity"`)
	}
	return text
}
