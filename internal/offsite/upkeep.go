package offsite

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/retention"
	"github.com/lipari-deploy/lipari/internal/units"
)

const (
	// extraLife is how long a backup stays that was not scheduled, and debrisLife one that was never finished.
	extraLife  = 30 * units.Day
	debrisLife = 2 * units.Day
	// A little less than a day and a week, so that neither slips by one backup each time.
	pruneEvery = 20 * time.Hour
	checkEvery = 7*units.Day - 4*time.Hour
	// checkRounds is the number of checks that it takes to read all the data back.
	checkRounds = 12
	forgetBatch = 500
)

// expired picks, of a deployment's own backups, those to forget. Ages count from the newest scheduled one.
func expired(own []*Backup, keep retention.Policy) []*Backup {
	var series []*Backup
	var times []time.Time
	for _, b := range own {
		if b.Complete && b.Reason == Scheduled {
			series, times = append(series, b), append(times, b.Began)
		}
	}
	if len(series) == 0 {
		return nil
	}
	var old []*Backup
	for i, kept := range keep.Keeps(times) {
		if !kept {
			old = append(old, series[i])
		}
	}
	for _, b := range own {
		if age := times[0].Sub(b.Began); !b.finished() && age > debrisLife || b.Reason != Scheduled && age > extraLife {
			old = append(old, b)
		}
	}
	return old
}

// keepUp follows a scheduled backup. Its failure shows in the reading, and spoils no backup.
func (j *job) keepUp(ctx context.Context, s *Schedule, own []*Backup) {
	err := j.forget(ctx, expired(own, s.Keep))
	if now := j.now(); err == nil && now.Sub(j.state.Pruned).Abs() >= pruneEvery {
		if err = j.run(ctx, io.Discard, "prune", "--cleanup-cache"); err == nil {
			j.state.Pruned = now
		}
	}
	if now := j.now(); ctx.Err() == nil && (now.Sub(j.state.Checked).Abs() >= checkEvery || j.state.Damage != "") {
		round := now.Unix()/int64(7*units.Day/time.Second)%checkRounds + 1
		switch found := j.run(ctx, io.Discard, "check", fmt.Sprintf("--read-data-subset=%d/%d", round, checkRounds)); {
		case found == nil:
			j.state.Checked, j.state.Damage = now, ""
		case says(found, "repository contains errors", "LoadIndex returned errors"):
			j.state.Damage = found.Error()
			j.say(j.state.Damage)
		case err == nil:
			err = found
		}
	}
	// Someone else's turn in the repository is no fault, unless it lasts.
	if says(err, "already locked") && j.now().Sub(j.state.Pruned) < checkEvery && !j.state.Pruned.IsZero() {
		err = nil
	}
	if j.state.Neglect = ""; err != nil {
		j.state.Neglect = err.Error()
		j.say(j.state.Neglect)
	}
}

// forget takes the receipts first, so that no backup that lacks a part is ever listed.
func (j *job) forget(ctx context.Context, old []*Backup) error {
	var receipts, parts []string
	for _, b := range old {
		receipts, parts = append(receipts, b.receipts...), append(parts, b.parts...)
	}
	for _, ids := range [][]string{receipts, parts} {
		for batch := range slices.Chunk(ids, forgetBatch) {
			if _, err := j.ask(ctx, append([]string{"forget"}, batch...)...); err != nil {
				return err
			}
		}
	}
	return nil
}
