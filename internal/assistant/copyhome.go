package assistant

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// CopyHome copies all that the home's database holds to a server, for a team. The home then works only with that.
func (a *Assistant) CopyHome(ctx context.Context, to store.Server) (*report.Copy, error) {
	defer to.DB.Close()
	if !store.Exists(a.options.Home) {
		return nil, refuse("a team needs no copy to start", "there is no state in %s", a.options.Home)
	}
	s, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	names, err := s.Names(ctx)
	if err != nil {
		return nil, err
	}
	copied := &report.Copy{Home: a.options.Home, Database: to.Name, Deployments: append([]string{}, names...), Bound: []string{}}
	home, err := a.homeName()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		unlock, err := lock(ctx, s, name)
		if err != nil {
			return nil, err
		}
		defer unlock()
		d, err := s.Deployment(ctx, name)
		if err != nil {
			return nil, err
		}
		if err := a.noteHosts(ctx, d); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(d.Targets, trackedInHome) {
			bindToHome(d.Targets, home)
			copied.Bound = append(copied.Bound, name)
			if err := s.PutDeployment(ctx, d); err != nil {
				return nil, err
			}
		}
	}
	copied.Rows, err = s.CopyTo(ctx, to)
	return copied, err
}
