package assistant

import (
	"context"
	"errors"

	"github.com/lipari-deploy/lipari/internal/aeolusexport"
)

// ExportAeolus words a design, and the layout that planning would give it, in the files of the
// Aeolus tools. It asks no machine anything, and needs no value that the design leaves open.
func (a *Assistant) ExportAeolus(ctx context.Context, r Request) ([]aeolusexport.File, error) {
	before, err := a.load(ctx, r.Design.Name)
	if err != nil {
		return nil, err
	}
	r.layoutOnly = true
	p, t, err := a.prepare(ctx, r, before)
	if err != nil {
		return nil, err
	}
	if err := a.layOut(ctx, p, t, r); err != nil {
		return nil, err
	}
	if t.OnMachines() != t {
		return nil, refuse("export a copy of the design without them", "these formats have no place for managed components")
	}
	offers, err := p.offers(ctx, t)
	if err != nil {
		return nil, err
	}
	files, err := aeolusexport.Files(p.layout, offers)
	if refused, ok := errors.AsType[*aeolusexport.Inexpressible](err); ok {
		return nil, refuse("export a copy of the design without that", "%v", refused)
	}
	return files, err
}
