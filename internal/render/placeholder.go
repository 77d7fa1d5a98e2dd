package render

import (
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// A Source is a step that yields values: an address, an endpoint, or a task's outputs.
type Source string

// Booting is the source of a machine's address.
func Booting(machine string) Source { return Source("boot " + machine) }

// Exposing is the source of the public host of the endpoint with that key.
func Exposing(endpoint string) Source { return Source("expose " + endpoint) }

// Entering is the source of the outputs of an instance's state.
func Entering(instance, state string) Source { return Source("enter " + instance + " " + state) }

// Binding is the source of the outputs of the binding with that key.
func Binding(key string) Source { return Source("bind " + key) }

// placeholders stand for values that are not known yet. They are plain words, which every escaper
// lets through, so that the rendered text shows which sources it depends on.
type placeholders struct {
	sources []Source
	words   map[Source]string
}

const placeholderPrefix = "lipariunknown"

var placeholderPattern = lazy.Regexp(placeholderPrefix + `(\d+)x`)

func (p *placeholders) word(source Source) string {
	word, found := p.words[source]
	if !found {
		if p.words == nil {
			p.words = map[Source]string{}
		}
		word = placeholderPrefix + strconv.Itoa(len(p.sources)) + "x"
		p.words[source] = word
		p.sources = append(p.sources, source)
	}
	return word
}

// in returns the sources whose placeholders the text holds.
func (p *placeholders) in(text string) []Source {
	if !strings.Contains(text, placeholderPrefix) {
		return nil
	}
	var sources []Source
	for _, match := range placeholderPattern().FindAllStringSubmatch(text, -1) {
		if i, err := strconv.Atoi(match[1]); err == nil && i < len(p.sources) {
			sources = append(sources, p.sources[i])
		}
	}
	return sources
}
