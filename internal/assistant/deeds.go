package assistant

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// History says who did what, the newest first: to any deployment of that name that there is or was,
// or with no name to anything. A limit of 0 is none.
func (a *Assistant) History(ctx context.Context, name string, limit int) ([]report.Deed, error) {
	stored, err := orNothing(read(ctx, a, func(s *store.Store) ([]store.Deed, error) {
		return s.Deeds(ctx, normal(name), cmp.Or(limit, math.MaxInt32))
	}))
	if err == nil && len(stored) == 0 && name != "" {
		_, _, err = a.find(ctx, name)
	}
	deeds := make([]report.Deed, len(stored))
	for i, d := range stored {
		deeds[i] = report.Deed{
			Time: d.Time, Actor: report.ParseActor(d.Actor), Kind: d.Kind, Deployment: d.Deployment, Subject: d.Subject, Run: d.Run, State: d.State,
		}
	}
	return deeds, err
}

// record puts a deed of the caller's in the history. If it fails, nothing is to be revealed.
func (a *Assistant) record(ctx context.Context, kind report.DeedKind, deployment, subject string) error {
	s, err := a.store(ctx)
	if err != nil {
		return err
	}
	return s.AddDeed(ctx, a.deed(ctx, kind, deployment, subject))
}

func (a *Assistant) deed(ctx context.Context, kind report.DeedKind, deployment, subject string) store.Deed {
	return store.Deed{Time: time.Now(), Actor: a.actor(ctx), Kind: kind, Deployment: deployment, Subject: subject}
}
