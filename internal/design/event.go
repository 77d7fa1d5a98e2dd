package design

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// namedEntries takes a map, or a list whose items are names or maps. A bare name has no value.
func namedEntries(n yamlfile.Node) []yamlfile.Entry {
	var entries []yamlfile.Entry
	for _, item := range n.Items() {
		if item.Kind() == yamlfile.Scalar {
			entries = append(entries, yamlfile.Entry{Name: item.Name(), Key: item})
		} else {
			entries = append(entries, item.Entries()...)
		}
	}
	return entries
}

// readEvents writes each event out as a use, and its properties as what is sent to the source.
func readEvents(s *Service, n yamlfile.Node) {
	for _, event := range namedEntries(n) {
		name := readName(event.Key)
		if name == "" {
			continue
		}
		u := Use{Requirement: knowledgebase.EventPrefix + name, Provider: name, At: event.Key.At, ProviderAt: event.Key.At}
		var properties []yamlfile.Entry
		if event.Value.Kind() == yamlfile.Scalar {
			properties = []yamlfile.Entry{{Name: "from", Value: event.Value}}
		} else {
			properties = event.Value.Entries()
		}
		for _, property := range properties {
			if property.Name == "from" {
				property.Value.Require("name the service that sends the event")
				u.Provider, u.ProviderAt = readName(property.Value), property.Value.At
				continue
			}
			property.Name = u.Requirement + "." + property.Name
			if slices.ContainsFunc(s.Set, func(other Setting) bool { return other.Name == property.Name }) {
				property.Key.Fail(`this is also given under "set"`, "keep one of them")
			}
			s.Set = append(s.Set, readSettings([]yamlfile.Entry{property})...)
		}
		s.addUse(u, event.Key)
	}
}

func (s *Service) addUse(u Use, key yamlfile.Node) {
	if slices.ContainsFunc(s.Use, func(other Use) bool { return other.Requirement == u.Requirement }) {
		key.Fail("this name is repeated", "give each its own")
	} else if u.Provider != "" {
		s.Use = append(s.Use, u)
	}
}
