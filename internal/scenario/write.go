package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// Lines writes the workers, functions, controllers and properties as YAML, without line ends.
func (s *Scenario) Lines() []string {
	var lines []string
	section := func(key string, count int, item func(int) string) {
		if count > 0 {
			lines = append(lines, key+":")
		}
		for i := range count {
			lines = append(lines, "  - {"+item(i)+"}")
		}
	}
	quote := yamlfile.Quote
	section("workers", len(s.Workers), func(i int) string {
		w := s.Workers[i]
		text := fmt.Sprintf("name: %s, capacity: %d", quote(w.Name), w.Capacity)
		if w.Count > 0 {
			text += fmt.Sprintf(", count: %d", w.Count)
		}
		if len(w.Labels) > 0 {
			text += ", labels: " + List(w.Labels)
		}
		return text
	})
	if vacant := Texts(s.Unmatched()); len(vacant) > 0 {
		lines = append(lines, "vacant: "+List(slices.Compact(slices.Sorted(slices.Values(vacant)))))
	}
	section("functions", len(s.Functions), func(i int) string {
		f := s.Functions[i]
		return fmt.Sprintf("name: %s, tag: %s, size: %d", quote(f.Name), quote(f.Tag), f.Size)
	})
	section("controllers", len(s.Controllers), func(i int) string {
		return fmt.Sprintf("name: %s, zone: %s", quote(s.Controllers[i].Name), quote(s.Controllers[i].Zone))
	})
	section("properties", len(s.Properties), func(i int) string {
		p := s.Properties[i]
		return fmt.Sprintf("name: %s, %s: %s", quote(p.Name), p.Claim(), p.Condition.yaml())
	})
	return lines
}

// List writes names as a YAML list on one line.
func List(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = yamlfile.Quote(name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (c *Condition) yaml() string {
	var body string
	switch c.Kind {
	case Together:
		body = List(Texts(c.Subjects))
	case Not:
		body = c.Parts[0].yaml()
	case All, Any:
		parts := make([]string, len(c.Parts))
		for i := range c.Parts {
			parts[i] = c.Parts[i].yaml()
		}
		body = "[" + strings.Join(parts, ", ") + "]"
	default:
		body = yamlfile.Quote(c.Subjects[0].Text)
	}
	if c.On != nil {
		body += ", on: " + List(Texts(c.On))
	}
	if c.NotOn != nil {
		body += ", not_on: " + List(Texts(c.NotOn))
	}
	if c.Kind == Runs && c.Min != 1 || c.Kind == Spread && c.Min != 2 {
		body += fmt.Sprintf(", min: %d", c.Min)
	}
	return fmt.Sprintf("{%s: %s}", c.Kind, body)
}
