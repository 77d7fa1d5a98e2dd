package aeolusexport

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// boundlessCapacity is what "#@port" counts in a design for a provider that sets no bound.
const boundlessCapacity = 100_000

var (
	counted = lazy.Regexp(`#((?:\s*\()*)\s*"?(@?[A-Za-z0-9](?:[\w:/.]|-\b)*)"?((?:\s*\))*)`)
	marks   = lazy.Regexp(`\bat\s*\{|\beverywhere\s*\(|\{\s*_\s*:|[{}()]`)
)

// reword turns a design's rule, which is known to be well formed, into one about types.
func (e *exporter) reword(rule string) (string, error) {
	return e.guard(counted().ReplaceAllStringFunc(strings.Join(strings.Fields(rule), " "), func(text string) string {
		m := counted().FindStringSubmatch(text)
		opened, name, closed := strings.Count(m[1], "("), strings.ToLower(m[2]), strings.Count(m[3], ")")
		if closed < opened {
			return text // a filter on machines
		}
		return e.quantity(name) + strings.Repeat(")", closed-opened)
	}))
}

func (e *exporter) quantity(name string) string {
	port, isPort := strings.CutPrefix(name, "@")
	if !isPort {
		service, _, _ := strings.Cut(name, ":")
		return number(e.Topology.Service(service))
	}
	var terms []string
	for _, s := range e.services {
		if slices.Contains(s.Goal().Serves, port) && s.Component.Port(port).Adapts == "" {
			terms = append(terms, fmt.Sprintf("%d * %s", cmp.Or(s.Component.Port(port).Capacity, boundlessCapacity), number(s)))
		}
	}
	return "(" + strings.Join(terms, " + ") + ")"
}

// guard keeps a rule to the machines in use, as in a design. Zephyrus would apply it to all on offer.
func (e *exporter) guard(rule string) (string, error) {
	var err error
	var closers []string
	hosted := number(e.services...)
	guarded := marks().ReplaceAllStringFunc(rule, func(mark string) string {
		switch {
		case mark == ")" || mark == "}":
			mark, closers = closers[len(closers)-1]+mark, closers[:len(closers)-1]
		case mark == "(":
			closers = append(closers, "")
		case strings.HasPrefix(mark, "everywhere"):
			mark, closers = "everywhere("+hosted+" = 0 or (", append(closers, ")")
		case strings.HasSuffix(mark, ":"):
			mark, closers = "{_ : "+hosted+" > 0 and (", append(closers, ")")
		default:
			err, closers = errors.New("it names machines, offers, zones, targets or systems"), append(closers, "")
		}
		return mark
	})
	return guarded, err
}
