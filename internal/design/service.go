package design

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// readServices takes a map, or a list whose items are names or maps.
func readServices(n yamlfile.Node) []Service {
	var services []Service
	lines := map[string]int{}
	for _, entry := range namedEntries(n) {
		if len(services) == MaxServices {
			entry.Key.Fail(fmt.Sprintf("there are more services than the limit of %d", MaxServices), "split the design")
			return services
		}
		service := readService(entry.Key, entry.Value)
		if line, repeated := lines[service.Name]; repeated {
			entry.Key.Fail(fmt.Sprintf("the service %q is repeated", service.Name), fmt.Sprintf("merge it with the one on line %d", line))
		} else if service.Name != "" {
			lines[service.Name] = entry.Key.At.Line
			services = append(services, service)
		}
	}
	return services
}

var serviceKeys = []string{
	"component",
	"outside",
	"domain",
	"replicas",
	"volume",
	"resources",
	"state",
	"system",
	"target",
	"use",
	"on",
	"set",
	"snippets",
}

func readService(key, body yamlfile.Node) Service {
	name := readName(key)
	if body.Kind() == yamlfile.Scalar {
		if slices.Contains(serviceKeys, name) {
			key.Fail(fmt.Sprintf("%q is not under a service", name), "indent it further than the name of its service")
			return Service{}
		}
		body.Fail("a service takes keys and values, not a single value", `write, for example, {replicas: 2}, with a space after the colon`)
	}
	s := Service{Name: name, Component: name, At: key.At, ComponentAt: key.At}
	fields := body.Fields(serviceKeys...)
	if n := fields.Get("component"); n.Given() {
		if s.Component, s.ComponentAt = readName(n), n.At; s.Component == "" {
			s.Name = ""
		}
	}
	s.Domains = readDomains(fields.Get("domain"))
	readOutside(&s, fields)
	if n := fields.Get("replicas"); n.Given() {
		s.Replicas, s.ReplicasAt = n.Int(1, MaxReplicas), n.At
	}
	s.System = readSystem(fields.Get("system"))
	s.Volume, s.Resources = readVolume(fields.Get("volume")), readResources(fields.Get("resources"))
	if n := fields.Get("state"); n.Given() {
		s.State, s.StateAt = n.Name(), n.At
	}
	if n := fields.Get("target"); n.Given() {
		s.Target, s.TargetAt = n.Name(), n.At
	}
	readUses(&s, fields.Get("use"))
	s.Set = readSettings(fields.Get("set").Entries())
	readEvents(&s, fields.Get("on"))
	readSnippets(&s, fields.Get("snippets"))
	return s
}

// readUses takes a bare name as both the requirement and its provider.
func readUses(s *Service, n yamlfile.Node) {
	for _, entry := range namedEntries(n) {
		provider := entry.Key
		if entry.Value.Written() {
			provider = entry.Value
			provider.Require("name the service or the component that provides it")
		}
		s.addUse(Use{Requirement: entry.Name, Provider: readName(provider), At: entry.Key.At, ProviderAt: provider.At}, entry.Key)
	}
}

var (
	settingPattern = lazy.Regexp(`^[a-z][a-z0-9_-]*(\.[a-z][a-z0-9_-]*)?$`)
	envPattern     = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// readSettings quotes no key in its messages: in braces, what follows a comma in an unquoted
// password is read as one.
func readSettings(entries []yamlfile.Entry) []Setting {
	var settings []Setting
	for _, entry := range entries {
		if !settingPattern().MatchString(entry.Name) {
			entry.Key.Fail("this is not the name of a variable", "write NAME or REQUIREMENT.NAME; if it is part of a value, put the value in single quotes")
			continue
		}
		s := Setting{Name: entry.Name, At: entry.Key.At, ValueAt: entry.Value.At}
		var ok bool
		switch entry.Value.Kind() {
		case yamlfile.Map:
			if holdsEntries(entry.Value) {
				s.Entries, ok = readEntries(entry.Value), true
				break
			}
			if slices.Equal(entry.Value.Keys(), []string{"template"}) {
				s.Template, ok = entry.Value.Fields("template").Get("template").Verbatim()
				break
			}
			s.Env, s.File = readSource(entry.Value)
			ok = s.Env != "" || s.File != ""
		case yamlfile.List:
			s.List = true
			s.Value, ok = entry.Value.Lines()
		default:
			s.Value, ok = entry.Value.Verbatim()
		}
		if ok {
			settings = append(settings, s)
		}
	}
	return settings
}

func readSource(n yamlfile.Node) (env, file string) {
	keys := n.Keys()
	if len(keys) != 1 || keys[0] != "env" && keys[0] != "file" {
		n.Fail("a value with keys must be {env: NAME} or {file: PATH}",
			"write REQUIREMENT.NAME for what is sent to a provider; if this is the value itself, put it in single quotes")
		return "", ""
	}
	source := n.Fields("env", "file").Get(keys[0])
	text, ok := source.Verbatim()
	switch {
	case !ok:
	case keys[0] == "file" && strings.TrimSpace(text) != "":
		return "", text
	case keys[0] == "file":
		source.Fail("the path is empty", "name the file that holds the value")
	case envPattern().MatchString(text):
		return text, ""
	default:
		source.Fail("this is not the name of an environment variable", `use letters, digits and "_", without a "$"`)
	}
	return "", ""
}
