package docs

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/fleet"
	"github.com/lipari-deploy/lipari/internal/pricetable"
)

// checkYAML tells the format by the keys at the top, and gives the block to that format's reader.
func checkYAML(t *testing.T, s *sandbox, text string) verdict {
	var document yaml.Node
	must(t, yaml.Unmarshal([]byte(text), &document))
	var top map[string]yaml.Node
	var list []map[string]yaml.Node
	if document.Decode(&list) == nil && len(list) > 0 {
		return checkList(t, s, text, list[0])
	}
	must(t, document.Decode(&top))
	keys := slices.Sorted(maps.Keys(top))
	switch {
	case len(keys) == 0:
	case slices.Contains(keys, "tosca_definitions_version"):
		s.deploy(t, s.write(t, "example.yaml", text))
		return run
	case schemaHas(t, "design", keys):
		if !slices.Contains(keys, "services") {
			text += read(t, s.root, "services.yaml")
		}
		flags := []string{"--catalog=platform"}
		for _, input := range keysOf(top["inputs"]) {
			flags = append(flags, "--set=inputs."+input+"=1")
		}
		s.deploy(t, s.write(t, "example.yaml", text), flags...)
		return run
	case schemaHas(t, "component", keys):
		return checkComponent(t, s, text)
	case slices.Contains(keys, "workers"):
		s.lipari(t, 0, "policy", "check", "script.yaml", "--scenario", s.write(t, "example.yaml", text))
		return run
	case keys[0] == "monthly" || keys[0] == "hourly":
		return checkPrices(t, s.write(t, "prices.yaml", text))
	case slices.Contains(keys, "jid"):
		s.write(t, "agents.yaml", text)
		must(t, fleet.Ready(s.root))
		return accepted
	}
	t.Fatalf("no format has the keys %v at its top. Show a part of a design or a component from the top level down, "+
		"teach checkYAML the format, or list the block in test/docs/exceptions_test.go", keys)
	return ""
}

// checkList takes a component's states, its actions, or a scheduling policy.
func checkList(t *testing.T, s *sandbox, text string, first map[string]yaml.Node) verdict {
	has := func(key string) bool { _, found := first[key]; return found }
	switch {
	case has("name"):
		return checkComponent(t, s, "states:\n"+text)
	case slices.ContainsFunc([]string{"file", "packages", "run", "service", "directory"}, has):
		return checkComponent(t, s, "states:\n- name: active\n  enter:\n"+regexp.MustCompile(`(?m)^`).ReplaceAllString(text, "  "))
	}
	s.lipari(t, 0, "policy", "export", s.write(t, "example.yaml", text), "--format=app")
	return accepted
}

func schemaHas(t *testing.T, format string, keys []string) bool {
	var schema struct{ Properties map[string]json.RawMessage }
	must(t, json.Unmarshal([]byte(read(t, repository, "docs/schemas", format+".json")), &schema))
	return !slices.ContainsFunc(keys, func(key string) bool { return schema.Properties[key] == nil })
}

var scriptName = regexp.MustCompile(`run: ([\w-]+\.sh)`)

// checkComponent lays a part of a component over the one named gallery, and gives it a state that
// needs and serves what the part adds.
func checkComponent(t *testing.T, s *sandbox, text string) verdict {
	var component map[string]yaml.Node
	must(t, yaml.Unmarshal([]byte(read(t, s.root, "gallery/component.yaml")), &component))
	var part map[string]yaml.Node
	must(t, yaml.Unmarshal([]byte(text), &part))
	if _, whole := part["states"]; whole {
		clear(component)
	}
	maps.Copy(component, part)
	delete(component, "name")
	encoded, err := yaml.Marshal(component)
	must(t, err)
	whole := string(encoded)
	if _, given := component["states"]; !given {
		whole += fmt.Sprintf("states: [{name: active, needs: [%s], serves: [%s]}]\n",
			strings.Join(keysOf(component["requires"]), ", "), strings.Join(keysOf(component["provides"]), ", "))
	}
	for _, script := range scriptName.FindAllStringSubmatch(text, -1) {
		s.write(t, filepath.Join("gallery", script[1]), "#!/bin/sh\n")
	}
	s.write(t, "gallery/component.yaml", whole)
	s.lipari(t, 0, "catalog", "check", "gallery")
	return accepted
}

func keysOf(mapping yaml.Node) (keys []string) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		keys = append(keys, pair[0].Value)
	}
	return keys
}

func checkPrices(t *testing.T, path string) verdict {
	_, err := pricetable.Read(path)
	must(t, err)
	return accepted
}
