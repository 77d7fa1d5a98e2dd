package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// An up is one timed "lipari up".
type up struct {
	timing
	plan     *report.Plan
	events   []report.Event
	end      report.Event
	critical time.Duration
}

type lipariResults struct {
	first, later up
	idle         timing
}

func lipari(ctx context.Context, arguments ...string) *exec.Cmd {
	return exec.CommandContext(ctx, filepath.Join(programs, "lipari"), arguments...)
}

func (b *bench) measureLipari(ctx context.Context) (r lipariResults, err error) {
	log.Print("filling the package cache, with a deployment that is not timed")
	if _, err := b.deploy(ctx, nil); err != nil {
		return r, err
	}
	if err := removeLayers(ctx); err != nil {
		return r, err
	}
	log.Print("Lipari: a first deployment")
	if r.first, err = b.deploy(ctx, nil); err != nil {
		return r, err
	}
	log.Print("Lipari: a later deployment, and then nothing to do")
	r.later, err = b.deploy(ctx, func() (err error) {
		r.idle, err = median(b.repeats, func() (timing, error) {
			again, err := b.up(ctx)
			if err == nil && again.plan != nil && len(again.plan.Steps) > 0 {
				err = fmt.Errorf("a second run had %d steps", len(again.plan.Steps))
			}
			return again.timing, err
		})
		return err
	})
	return r, errors.Join(err, removeLayers(ctx))
}

// deploy brings the farm up, checks it, calls meanwhile unless that is nil, and takes the farm down.
func (b *bench) deploy(ctx context.Context, meanwhile func() error) (u up, err error) {
	defer func() {
		_, failure := output(lipari(context.WithoutCancel(ctx), "down", deploymentName, "--yes"))
		err = errors.Join(err, failure)
	}()
	if u, err = b.up(ctx); err != nil {
		return u, err
	}
	if u.plan == nil || len(u.end.Endpoints) == 0 {
		return u, errors.New("the run gave no plan or no URL")
	}
	log.Printf("it took %.1f s", u.wall.Seconds())
	u.critical = criticalPath(u.plan, u.events)
	var password []byte
	for _, login := range u.end.Logins {
		if login.Secret {
			password, err = output(lipari(ctx, "secret", deploymentName, login.Name))
		}
	}
	if err == nil {
		err = checkSite(ctx, u.end.Endpoints[0].URL, password)
	}
	if err == nil && meanwhile != nil {
		err = meanwhile()
	}
	return u, err
}

func (b *bench) up(ctx context.Context) (up, error) {
	took, printed, err := timed(lipari(ctx, "up", designFile, "--yes", "--json"), filepath.Join(b.scratch, "local"))
	u := up{timing: took}
	for line := range bytes.Lines(printed) {
		var e report.Event
		if err := json.Unmarshal(line, &e); err != nil {
			return u, err
		}
		if e.Plan != nil {
			u.plan = e.Plan
		}
		u.events, u.end = append(u.events, e), e
	}
	return u, err
}

// removeLayers leaves the base image and the packages, and fails if a layer stays.
func removeLayers(ctx context.Context) error {
	if _, err := output(lipari(ctx, "cache", "prune", "--all")); err != nil {
		return err
	}
	var left []report.Layer
	printed, err := output(lipari(ctx, "cache", "list", "--json"))
	if err == nil {
		err = json.Unmarshal(printed, &left)
	}
	if len(left) > 0 {
		return errors.New("other machines stand on the cache's layers; take them down, or name another folder with -cache")
	}
	return err
}
