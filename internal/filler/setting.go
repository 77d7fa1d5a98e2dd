package filler

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// maxFileSize bounds a value that is read from a file.
const maxFileSize = 1 << 20

func settingFor(sl slot) *design.Setting {
	entry := sl.service.Listed
	if entry == nil {
		return nil
	}
	i := slices.IndexFunc(entry.Set, func(s design.Setting) bool { return s.Name == sl.key })
	if i < 0 {
		return nil
	}
	return &entry.Set[i]
}

func (f *filling) fromDesign(sl slot, setting *design.Setting) Value {
	value := Value{Origin: FromDesign}
	if kind := sl.variable.Type; setting.List && kind != knowledgebase.List && kind != knowledgebase.Lines && kind != knowledgebase.Map {
		f.problems.Add(setting.ValueAt, sl.name()+" takes one value, not a list", "put the value in quotes if the brackets are part of it")
		return Value{Origin: Missing}
	}
	if setting.Entries != nil {
		return f.fromEntries(sl, setting)
	}
	if setting.Template != "" {
		return f.fromInputs(sl, setting)
	}
	if setting.Env == "" && setting.File == "" {
		return f.parse(sl, setting.Value, value, setting.ValueAt)
	}
	if setting.File != "" && sl.variable.Type == knowledgebase.Files {
		return f.parse(sl, setting.File, value, setting.ValueAt)
	}
	if f.dry {
		return Value{Origin: Missing}
	}
	value.From = setting.File
	if setting.Env != "" {
		value.From = "$" + setting.Env
	}
	text, err := f.read(setting)
	if err == nil {
		return f.parse(sl, text, value, setting.ValueAt)
	}
	// A running deployment can be planned and repaired from a shell that lacks the source.
	previous, known := f.Previous.Get(sl.name())
	if known && previous.Origin == FromDesign && previous.From == value.From &&
		(errors.Is(err, errUnset) || errors.Is(err, errNotLocal)) {
		return previous
	}
	f.problems.Add(setting.ValueAt, fmt.Sprintf("cannot read %s from %s: %v", sl.name(), value.From, err), remedy(sl, err))
	return Value{Origin: Missing}
}

var (
	errNotLocal = errors.New("a design that is not a file on this host cannot read its environment or files")
	errUnset    = errors.New("it is not set")
)

func remedy(sl slot, err error) string {
	switch {
	case errors.Is(err, errNotLocal):
		return "give the value itself, or leave it out"
	case sl.variable.PEM != "" && !errors.Is(err, errUnset):
		return `give a PEM file; "openssl x509 -inform der" and "openssl pkcs12 -nodes" convert other kinds`
	case sl.variable.Generate:
		return "provide it, or remove this line to have one generated"
	}
	return "provide it, or give the value here"
}

func (f *filling) read(setting *design.Setting) (string, error) {
	var content []byte
	var err error
	switch {
	case f.Local && setting.Env == "":
		return readFile(setting.File, f.design.File)
	case f.Local:
		content = []byte(os.Getenv(setting.Env))
	case setting.Env == "":
		content, err = enclosed(f.design.Enclosed().Files, setting.File)
	default:
		content, err = enclosed(f.design.Enclosed().Env, setting.Env)
	}
	if err == nil && setting.Env != "" && len(content) == 0 {
		err = errUnset
	}
	return string(content), err
}

// locate counts a path from the user's home, or from the folder of the design that gives it.
func locate(path, designFile string) (string, error) {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Join(filepath.Dir(designFile), path), nil
}

// readFile returns a file's text without what editors add: a byte order mark, CRLF, and the end
// of the last line.
func readFile(path, designFile string) (string, error) {
	path, err := locate(path, designFile)
	if err != nil {
		return "", err
	}
	data, err := yamlfile.ReadFile(path, maxFileSize)
	if err == nil {
		data, err = yamlfile.Decode(path, data)
	}
	return strings.TrimRight(string(data), "\n"), err
}

// checkSettings reports what the design sets and the service does not have.
func (f *filling) checkSettings(s *topology.Service, keys []string) {
	if s.Listed == nil {
		return
	}
	for _, setting := range s.Listed.Set {
		requirement, _, sent := strings.Cut(setting.Name, ".")
		used := slices.ContainsFunc(s.Listed.Use, func(u design.Use) bool { return u.Requirement == requirement })
		unmet := sent && (used || s.Component.Requirement(requirement) != nil) && s.Link(requirement) == nil
		if slices.Contains(keys, setting.Name) || unmet {
			continue
		}
		suggestion := diag.Suggest(setting.Name, keys)
		if suggestion == "" {
			suggestion = "remove \"set\": it has no variables"
		}
		f.problems.Add(setting.At, fmt.Sprintf("%s has no variable %q", s.Component.Name, setting.Name), suggestion)
	}
}

// Check reports what a design sets wrongly, without reading any file or the environment. Its error
// is a diag.List.
func Check(t *topology.Topology) error {
	f := &filling{design: t.Design, values: NewValues(nil), dry: true}
	f.services(t)
	return f.problems.Err()
}
