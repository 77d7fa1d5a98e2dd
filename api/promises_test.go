// Package api holds the records of what every later version must keep.
package api

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/chat"
	"github.com/lipari-deploy/lipari/internal/cli"
)

var update = flag.Bool("update", false, "add what is new to the records")

// keep fails for each line of a record that is gone. An update never drops one.
func keep(t *testing.T, record string, now []string) {
	t.Helper()
	text, err := os.ReadFile(record)
	if err != nil && !*update {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); !slices.Contains(now, line) {
			t.Errorf("%q is promised in %s, and is gone; keep it working beside what replaces it", line, record)
		}
	}
	if *update && !t.Failed() {
		slices.Sort(now)
		if err := os.WriteFile(record, []byte(strings.Join(slices.Compact(now), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoCommandOrFlagIsTakenAway(t *testing.T) {
	keep(t, "commands.txt", commands(cli.Command(), "lipari"))
}

// commands lists a command and those below it, under their aliases too, each with all the flags it takes.
func commands(cmd *cobra.Command, path string) []string {
	lines := []string{path}
	add := func(f *pflag.Flag) {
		value := ""
		if f.NoOptDefVal == "" {
			value = " VALUE"
		}
		lines = append(lines, path+" --"+f.Name+value)
		if f.Shorthand != "" {
			lines = append(lines, path+" -"+f.Shorthand+value)
		}
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	for _, child := range cmd.Commands() {
		for _, name := range append([]string{child.Name()}, child.Aliases...) {
			lines = append(lines, commands(child, path+" "+name)...)
		}
	}
	return lines
}

func TestNoChatCommandIsTakenAway(t *testing.T) { keep(t, "chat.txt", chat.Vocabulary()) }

type schema struct {
	Ref                  string `yaml:"$ref"`
	Type                 string
	Items                *schema
	AdditionalProperties *schema `yaml:"additionalProperties"`
}

func (s schema) String() string {
	switch {
	case s.Items != nil:
		return "array of " + s.Items.String()
	case s.AdditionalProperties != nil:
		return "object of " + s.AdditionalProperties.String()
	}
	return s.Type + strings.TrimPrefix(s.Ref, "#/components/schemas/")
}

type parameter struct {
	Ref      string `yaml:"$ref"`
	Name, In string
}

type description struct {
	Servers    []struct{ URL string }
	Paths      map[string]map[string]yaml.Node
	Components struct {
		Parameters map[string]parameter
		Schemas    map[string]struct{ Properties map[string]schema }
	}
}

func readDescription(t *testing.T) (d description) {
	t.Helper()
	text, err := os.ReadFile("../internal/web/internal/api/openapi.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &d)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestNoRouteOrQueryIsTakenAway(t *testing.T) {
	d := readDescription(t)
	var lines []string
	for path, methods := range d.Paths {
		delete(methods, "parameters")
		for method, node := range methods {
			var operation struct{ Parameters []parameter }
			if err := node.Decode(&operation); err != nil {
				t.Fatal(err)
			}
			route := d.Servers[0].URL + path + " " + strings.ToUpper(method)
			lines = append(lines, route)
			for _, p := range operation.Parameters {
				if name, shared := strings.CutPrefix(p.Ref, "#/components/parameters/"); shared {
					p = d.Components.Parameters[name]
				}
				if p.In == "query" {
					lines = append(lines, route+" ?"+p.Name)
				}
			}
		}
	}
	keep(t, "routes.txt", lines)
}

func TestNoMemberOfJSONIsTakenAway(t *testing.T) {
	var lines []string
	for name, object := range readDescription(t).Components.Schemas {
		for member, value := range object.Properties {
			lines = append(lines, name+"."+member+" "+value.String())
		}
	}
	keep(t, "json.txt", lines)
}
