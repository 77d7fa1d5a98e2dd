package app

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// Scripts are not quite YAML: there, "*" starts an alias and "!" a tag, so that "! a" would be read
// as "a". Each is swapped for a private letter before parsing, which keeps every column in place.
const star, bang = "\ue000", "\ue001"

var (
	unmask = strings.NewReplacer(star, "*", bang, "!", `\ue000`, "*", `\ue001`, "!").Replace

	anchor       = lazy.Regexp(`(?:^|[\s\[{,])&([\w-]+)`)
	starred      = lazy.Regexp(`\*[\w-]*`)
	doubledColon = lazy.Regexp(`^([ -]*invalidate *: +[\w-]+ *):`)
	lineStart    = lazy.Regexp(`^( *)((?:- +|-$)*)(?:["']?([^\s"':#\[{][^"':#]*?)["']? *:(?: |$))?`)
	bareName     = lazy.Regexp(`^ *[\pL\pN_][\pL\pN_.-]* *(?: #.*)?$`)
)

// asYAML rewrites a script as YAML with the meaning that its author had in mind. Lines keep their
// numbers; it also returns those that gained a dash, and so moved two columns.
func asYAML(source string) (string, map[int]bool) {
	anchors := map[string]bool{}
	for line := range strings.Lines(source) {
		for _, name := range anchorsIn(line) {
			anchors["*"+name] = true
		}
	}
	source = starred().ReplaceAllStringFunc(strings.ReplaceAll(source, "!", bang), func(word string) string {
		if anchors[word] {
			return word
		}
		return star + word[1:]
	})
	lines, moved := strings.Split(source, "\n"), map[int]bool{}
	var open outline
	for i, line := range lines {
		if !hasContent(line) {
			continue
		}
		line = doubledColon().ReplaceAllString(line, "$1 ")
		if open.lacksDash(line) {
			indent := indentOf(line)
			line, moved[i+1] = line[:indent]+"- "+line[indent:], true
		}
		open.enter(line)
		lines[i] = line
	}
	return strings.Join(lines, "\n"), moved
}

func anchorsIn(line string) (names []string) {
	for _, found := range anchor().FindAllStringSubmatch(line[:commentAt(line)], -1) {
		names = append(names, found[1])
	}
	return names
}

func hasContent(line string) bool {
	text := strings.TrimSpace(line)
	return text != "" && text[0] != '#'
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// An outline is the keys and dashes that are open at a line, outermost first.
type outline []level

type level struct {
	column int
	// key is empty for a dash.
	key string
}

func (o outline) upTo(column int) outline {
	for len(o) > 0 && o[len(o)-1].column > column {
		o = o[:len(o)-1]
	}
	return o
}

func (o *outline) enter(line string) {
	parts := lineStart().FindStringSubmatch(line)
	indent, dashes, key := len(parts[1]), parts[2], parts[3]
	open := o.upTo(indent - 1)
	if dashes != "" {
		if level := o.upTo(indent); len(level) > len(open) && level[len(open)].key != "" {
			open = level[:len(open)+1] // a list may be level with its key
		}
		open = append(open, level{column: indent})
	}
	if key != "" {
		open = append(open, level{indent + len(dashes), key})
	}
	*o = open
}

// lacksDash is true of a tag's option that is level with the dashes of its blocks, and of a
// worker's name that is level with "workers" or with the dashes of its list.
func (o outline) lacksDash(line string) bool {
	parts := lineStart().FindStringSubmatch(line)
	indent := len(parts[1])
	open := o.upTo(indent)
	if parts[2] != "" || len(open) == 0 || open[len(open)-1].column != indent {
		return false
	}
	last, owner := open[len(open)-1], level{column: -1}
	if len(open) > 1 {
		owner = open[len(open)-2]
	}
	if bareName().MatchString(line) {
		return last.key == "workers" || last.key == "" && owner.key == "workers"
	}
	return slices.Contains(tagOptions, parts[3]) && last.key == "" && owner.column != indent && !slices.Contains(blockKeys, owner.key)
}
