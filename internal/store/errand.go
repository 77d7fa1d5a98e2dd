package store

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/report"
)

// LastRunFor returns a deployment's newest run before another that has an errand, or none if that is empty.
func (s *Store) LastRunFor(ctx context.Context, name string, errand report.Errand, before int64) (report.Run, error) {
	return first(s.runs(ctx, selectRuns+`WHERE name = $1 AND errand = $2 AND runs.id < $3 ORDER BY runs.id DESC LIMIT 1`, name, errand, before))
}
