// Package tosca reads and checks TOSCA service templates: the Simple Profile in YAML 1.0 to 1.3,
// TOSCA 2.0, the XML of TOSCA 1.0 as Winery writes it, and CSAR archives of any of them.
//
// The type of what Load returns is internal to this module, and may change. Other programs can use
// Load's error, which lists every fault with its file, line and column.
package tosca

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/resolve"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/source"
	"github.com/lipari-deploy/lipari/internal/tosca/internal/winery"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// Options say where a template's types may come from.
type Options struct {
	// TypePath lists folders, such as Winery repositories, that are searched for types which the
	// template uses and does not import.
	TypePath []string
	// RemoteImports allows imports to be fetched over HTTP.
	RemoteImports bool
	// Profiles holds YAML files that are built in. A template gets one by importing its key, as a
	// file or as a profile, unless a file of that name is beside it. Their types are also found
	// without an import.
	Profiles map[string][]byte
}

// Load reads a template, a CSAR, or a folder that holds an unpacked CSAR. If the input is at fault,
// the error lists every problem with its position.
func Load(ctx context.Context, path string, options Options) (*toscamodel.Template, error) {
	in, err := source.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return load(ctx, in, options)
}

// LoadBytes is Load for an upload. The template can reach no file outside data and the type path.
func LoadBytes(ctx context.Context, name string, data []byte, options Options) (*toscamodel.Template, error) {
	in, err := source.OpenBytes(ctx, path.Base(name), data)
	if err != nil {
		return nil, err
	}
	return load(ctx, in, options)
}

func load(ctx context.Context, in source.Input, options Options) (*toscamodel.Template, error) {
	folders := options.TypePath
	if in.Repository != "" {
		folders = append([]string{in.Repository}, folders...)
	}
	typePath, err := source.Folders(folders)
	if err != nil {
		return nil, err
	}
	t, err := read(ctx, in, resolve.Options{TypePath: typePath, RemoteImports: options.RemoteImports, Profiles: options.Profiles})
	if err != nil {
		return nil, err
	}
	if t.Metadata["template_name"] == "" && in.Archive != nil && path.Base(in.Archive.Name) != "." {
		t.Name, _, _ = strings.Cut(path.Base(in.Archive.Name), ".")
	} else if t.Metadata["template_name"] == "" && in.Repository != "" && path.Dir(in.Entry.Name) != "." {
		t.Name = path.Base(path.Dir(in.Entry.Name))
	}
	for _, other := range in.Others {
		t.Unmodelled = append(t.Unmodelled, toscamodel.Feature{At: diag.Position{File: other.Name}, What: "a further template that the archive lists"})
	}
	return t, nil
}

func read(ctx context.Context, in source.Input, options resolve.Options) (*toscamodel.Template, error) {
	data, err := in.Entry.Read(ctx)
	if err != nil {
		return nil, err
	}
	if !source.IsXML(data) {
		return resolve.YAML(ctx, in.Entry, options)
	}
	folders := options.TypePath
	if in.Archive != nil {
		folders = append([]*source.File{in.Archive}, folders...)
	}
	translation, err := winery.Translate(ctx, in.Entry, folders, options.RemoteImports)
	if err != nil {
		return nil, err
	}
	t, err := resolve.Translated(ctx, translation.Root, translation.Files, translation.Problems, options)
	if err != nil {
		return nil, err
	}
	t.Unmodelled = append(t.Unmodelled, translation.Unmodelled...)
	return t, nil
}

var versionKey = lazy.Regexp(`(?m)^[ \t{]*["']?tosca_definitions_version["']?[ \t]*:`)

// Detect tells whether a file is TOSCA, valid or not: an archive, XML, or YAML that has the key
// tosca_definitions_version.
func Detect(data []byte) bool {
	if source.IsArchive(data) || source.IsXML(data) {
		return true
	}
	text, err := yamlfile.Decode("", data)
	if err != nil {
		text = data
	}
	return bytes.Contains(text, []byte("tosca_definitions_version")) && versionKey().Match(text)
}
