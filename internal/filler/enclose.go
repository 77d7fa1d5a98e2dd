package filler

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Enclose reads what Fill would read on this host, so that another can fill the design. It goes by
// the design and the answers alone, so the other host cannot ask for more. typeOf returns the type of
// a component's variable, or "".
func Enclose(d *design.Design, answers map[string]string, typeOf func(component, variable string) knowledgebase.VariableType) *design.Enclosures {
	e := enclosing{file: d.File, Enclosures: design.Enclosures{
		Env: map[string]design.Enclosure{}, Files: map[string]design.Enclosure{}, Archives: map[string]design.Enclosure{},
	}}
	for _, service := range d.Services {
		for _, setting := range service.Set {
			e.setting(setting, typeOf(service.Component, setting.Name))
		}
	}
	others := d.Alerts
	if d.Backups != nil {
		others = slices.Concat(others, d.Backups.Set)
	}
	for _, setting := range others {
		e.setting(setting, "")
	}
	for name, answer := range answers {
		component, variable, _ := strings.Cut(name, ".")
		if service := d.Service(component); service != nil {
			component = service.Component
		}
		e.setting(design.Setting{Value: answer}, typeOf(component, variable))
	}
	return &e.Enclosures
}

type enclosing struct {
	design.Enclosures
	// file is the design's.
	file string
}

func (e enclosing) setting(s design.Setting, kind knowledgebase.VariableType) {
	if source, found := sourceInCapitals(s); found && kind != knowledgebase.Map {
		s = source
	}
	for _, entry := range s.Entries {
		e.setting(entry, knowledgebase.Lines)
	}
	if s.Env != "" {
		s.Value = os.Getenv(s.Env)
		e.Env[s.Env] = design.Enclosure{Content: []byte(s.Value)}
	}
	switch text := strings.TrimSpace(s.Value); {
	case kind != knowledgebase.Files && s.File != "":
		content, err := readFile(s.File, e.file)
		e.Files[s.File] = enclosure([]byte(content), err)
	case kind != knowledgebase.Files:
	case s.File != "":
		e.archive(strings.TrimSpace(s.File))
	case text != "" && !strings.HasPrefix(text, inlinePrefix) && (pathPattern().MatchString(text) || exists(text, e.file)):
		e.archive(text)
	}
}

func (e enclosing) archive(path string) {
	if _, isDigest := bundle.Hash(path); !isDigest {
		e.Archives[path] = enclosure(packPath(path, e.file))
	}
}

func enclosure(content []byte, err error) design.Enclosure {
	if err != nil {
		return design.Enclosure{Error: err.Error()}
	}
	return design.Enclosure{Content: content}
}

// enclosed returns what was read under a name on the design's own host.
func enclosed(among map[string]design.Enclosure, name string) ([]byte, error) {
	switch e, found := among[name]; {
	case !found:
		return nil, errNotLocal
	case e.Error != "":
		return nil, errors.New(e.Error)
	default:
		return e.Content, nil
	}
}
