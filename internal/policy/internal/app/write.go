package app

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// String writes the script as plain YAML in the current layout, without its comments.
func (s *Script) String() string {
	var out strings.Builder
	for i := range s.Tags {
		out.WriteString(s.Tags[i].String())
	}
	return out.String()
}

func (t *Tag) String() string { return strings.Join(t.lines(), "\n") + "\n" }

func (t *Tag) lines() []string {
	lines := []string{"- " + quote(t.Name) + ":"}
	for i := range t.Blocks {
		lines = append(lines, indented(4, t.Blocks[i].lines())...)
	}
	if t.Strategy != "" {
		lines = append(lines, "  strategy: "+string(t.Strategy))
	}
	if t.Followup != "" {
		lines = append(lines, "  followup: "+string(t.Followup))
	}
	return lines
}

func indented(columns int, lines []string) []string {
	moved := make([]string, len(lines))
	for i, line := range lines {
		moved[i] = strings.Repeat(" ", columns) + line
	}
	return moved
}

// quote prefers the double quotes that scripts usually have.
func quote(text string) string {
	quoted := yamlfile.Quote(text)
	if quoted[0] == '\'' && !strings.ContainsAny(text, `"\`) {
		return `"` + text + `"`
	}
	return quoted
}

func (b *Block) lines() []string {
	lines := indented(2, b.fields())
	lines[0] = "- " + lines[0][2:]
	return lines
}

func (b *Block) fields() []string {
	var fields []string
	for _, key := range blockKeys {
		if value := b.value(key); value != "" {
			fields = append(fields, key+": "+value)
		}
	}
	return fields
}

// value writes what a key holds on one line, or returns "" if it holds nothing.
func (b *Block) value(key string) string {
	switch {
	case key == "workers" && len(b.Items) == 1 && b.Items[0].yaml() == "{set: null}":
		return `"*"`
	case key == "workers", key == "affinity" && len(b.Affinity) > 0:
		return "[" + strings.Join(b.entries(key), ", ") + "]"
	case key == "strategy":
		return string(b.Strategy)
	case key == "invalidate":
		return b.Limits.String()
	case key == "controller" && b.Controller != "":
		return quote(b.Controller)
	case key == "topology_tolerance":
		return string(b.Tolerance)
	}
	return ""
}

// entries writes each item of a key that holds a list.
func (b *Block) entries(key string) (entries []string) {
	switch key {
	case "workers":
		for _, item := range b.Items {
			entries = append(entries, item.yaml())
		}
	case "affinity":
		for _, rule := range b.Affinity {
			entries = append(entries, quote(rule.String()))
		}
	}
	return entries
}

func (i Item) yaml() string {
	var options string
	if i.Strategy != "" {
		options += ", strategy: " + string(i.Strategy)
	}
	if i.Limits != (Limits{}) {
		options += ", invalidate: " + i.Limits.String()
	}
	switch {
	case i.Everyone():
		return "{set: null" + options + "}"
	case i.Set:
		return "{set: " + quote(i.Name) + options + "}"
	case options != "":
		return "{wrk: " + quote(i.Name) + options + "}"
	}
	return quote(i.Name)
}

func (l Limits) String() string {
	var parts []string
	if l.Percent.Given {
		parts = append(parts, fmt.Sprintf("capacity_used: %d%%", l.Percent.Value))
	}
	if l.Instances.Given {
		parts = append(parts, fmt.Sprintf("max_concurrent_invocations: %d", l.Instances.Value))
	}
	if parts == nil {
		return ""
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
