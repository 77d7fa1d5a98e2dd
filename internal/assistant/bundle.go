package assistant

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/store"
)

// bundledMark is an empty file by which a stored component is known to have come with its design.
const bundledMark = "bundled"

// catalogFor returns the catalog with a design's own components. A design that has lost them, such as
// one that was downloaded, gets those of the running deployment.
func (a *Assistant) catalogFor(ctx context.Context, d *design.Design, before *deployment) (*knowledgebase.Catalog, error) {
	bundle := d.Bundle
	if bundle == nil && slices.ContainsFunc(d.Services, func(s design.Service) bool { return a.catalog.Component(s.Component) == nil }) {
		var err error
		if bundle, err = a.storedBundle(ctx, before); err != nil {
			return nil, err
		}
	}
	return a.withBundle(bundle)
}

func (a *Assistant) withBundle(bundle *design.Bundle) (*knowledgebase.Catalog, error) {
	if bundle == nil {
		return a.catalog, nil
	}
	files := maps.Clone(bundle.Components)
	for name := range bundle.Components {
		component, _, _ := strings.Cut(name, "/")
		files[component+"/"+bundledMark] = nil
	}
	return a.catalog.With(files)
}

// catalogOf is withBundle for those who leave a design's faults to be reported when it is planned.
func (a *Assistant) catalogOf(d *design.Design) *knowledgebase.Catalog {
	if d != nil {
		if catalog, err := a.withBundle(d.Bundle); err == nil {
			return catalog
		}
	}
	return a.catalog
}

// storedBundle returns the components that came with a deployment's design, or nil if none did.
func (a *Assistant) storedBundle(ctx context.Context, d *deployment) (*design.Bundle, error) {
	files, err := a.storedFiles(ctx, d, func(component string) bool { return d.revision.Files[component+"/"+bundledMark] != "" })
	if len(files) == 0 {
		return nil, err
	}
	return &design.Bundle{Components: files}, err
}

// bundles reports whether a component comes with the plan's design.
func (p *Plan) bundles(component string) (marked bool) {
	if c := p.catalog.Component(component); c != nil {
		_, marked = c.Files[bundledMark]
	}
	return marked
}

// bundledArchive looks in a design's bundle before it asks the store.
func bundledArchive(d *design.Design, stored func(hash string) ([]byte, error)) func(hash string) ([]byte, error) {
	if d.Bundle == nil || len(d.Bundle.Archives) == 0 {
		return stored
	}
	return func(hash string) ([]byte, error) {
		switch {
		case d.Bundle.Archives[hash] != nil:
			return d.Bundle.Archives[hash], nil
		case stored != nil:
			return stored(hash)
		}
		return nil, store.ErrNotFound
	}
}

// obstacles returns, as a diag.List, what keeps a translated design from being run.
func (p *Plan) obstacles() error {
	if p.design == nil || p.design.Bundle == nil {
		return nil
	}
	return p.design.Bundle.Obstacles.Err()
}

// bundleWarnings names all that a translation left out.
func bundleWarnings(p *Plan) []string {
	bundle := p.design.Bundle
	if bundle == nil {
		return nil
	}
	var warnings []string
	for _, obstacle := range bundle.Obstacles {
		warnings = append(warnings, "cannot be deployed: "+obstacle.String())
	}
	for _, note := range bundle.Notes {
		warnings = append(warnings, note.String())
	}
	if len(bundle.Components) > 0 && p.before.stored == nil && p.targets[localKind] != nil {
		warnings = append(warnings, "the template's scripts run as root on local machines, which can reach this host; deploy it only if you trust it")
	}
	return warnings
}
