package assistant

import (
	"context"
	"os"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/tosca"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// ReadDesign reads a design file, or translates a TOSCA template. If that has faults, it reports those against the catalog as well.
func (a *Assistant) ReadDesign(path string) (*design.Design, error) {
	return a.ReadFile(context.Background(), design.Original{File: path})
}

// ReadFile is ReadDesign for a file or folder that may be TOSCA, with where its types may come from.
func (a *Assistant) ReadFile(ctx context.Context, original design.Original) (*design.Design, error) {
	info, err := os.Stat(original.File)
	switch {
	case err != nil || info.Mode().IsRegular() && !startsAsTOSCA(original.File):
		return a.checked(design.Read(original.File))
	case info.Mode().IsRegular() || info.IsDir() && holdsTOSCA(original.File):
		return a.translate(ctx, &original, nil)
	}
	// A pipe can be read only once.
	if original.Data, err = yamlfile.ReadFile(original.File, design.MaxFileSize); err != nil {
		return nil, err
	} else if tosca.Detect(original.Data) {
		return a.translate(ctx, &original, nil)
	}
	return a.checked(design.Parse(original.File, original.Data))
}

// ParseDesign is ReadDesign for text, which messages call by the given name.
func (a *Assistant) ParseDesign(name string, data []byte) (*design.Design, error) {
	if IsTOSCA(data) {
		return a.translate(context.Background(), &design.Original{File: name, Data: data}, nil)
	}
	return a.checked(design.Parse(name, data))
}

func (a *Assistant) checked(d *design.Design, err error) (*design.Design, error) {
	if err == nil {
		return d, nil
	}
	if d == nil {
		return nil, err
	}
	t, unresolved := topology.Resolve(a.catalog, d)
	// Whether the environment has a value is known only when planning.
	return nil, joinProblems(err, unresolved, filler.Check(t), placement.CheckRules(t))
}
