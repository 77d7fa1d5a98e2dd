package assistant

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// Solve finds the cheapest machines for a design as if nothing were deployed. Its plan has no steps,
// and it needs no value that plays no part in a layout.
func (a *Assistant) Solve(ctx context.Context, r Request) (*report.Plan, error) {
	nothing := &deployment{revision: &store.Revision{}, inventory: inventory.New()}
	var err error
	if r.Design, err = a.reshape(ctx, r, nothing); err != nil {
		return nil, err
	}
	r.layoutOnly = true
	p, t, err := a.prepare(ctx, r, nothing)
	if err == nil {
		err = a.layOut(ctx, p, t, r)
	}
	if err != nil {
		return nil, err
	}
	return describe(p), nil
}
