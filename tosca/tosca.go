// Package tosca reads and checks TOSCA service templates.
package tosca

import (
	"context"
	"errors"

	"github.com/lipari-deploy/lipari/internal/toscamodel"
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
	return nil, errors.ErrUnsupported
}

// LoadBytes is Load for an upload. The template can reach no file outside data and the type path.
func LoadBytes(ctx context.Context, name string, data []byte, options Options) (*toscamodel.Template, error) {
	return nil, errors.ErrUnsupported
}

// Detect tells whether a file is TOSCA, valid or not: a ZIP archive, XML, or YAML that has the key
// tosca_definitions_version.
func Detect(data []byte) bool { return false }
