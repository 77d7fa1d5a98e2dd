package offsite

import (
	"cmp"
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
	// recheckEvery is a little more than a day, so that a daily backup's own check comes first.
	recheckEvery = 28 * time.Hour
	// neglectLimit is how long the upkeep may fail, and the repository grow, before that is trouble.
	neglectLimit = 7 * units.Day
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
	if ctx.Err() == nil && (j.now().Sub(j.state.Checked).Abs() >= checkEvery || j.state.Damage != "") {
		err = cmp.Or(err, j.check(ctx))
	}
	// Someone else's turn in the repository is no fault, unless it lasts.
	if says(err, "already locked") && j.now().Sub(j.state.Pruned) < checkEvery && !j.state.Pruned.IsZero() {
		err = nil
	}
	if j.state.Neglect == "" {
		j.state.Neglected = j.now()
	}
	if j.state.Neglect = ""; err != nil {
		j.state.Neglect = err.Error()
		j.say(j.state.Neglect)
	}
}

// check reads back this week's share of the data, or again the one that was damaged, since another
// would pass. Damage is no error.
func (j *job) check(ctx context.Context) error {
	now := j.now()
	if j.state.Damage == "" || j.state.Round == 0 {
		j.state.Round = now.Unix()/int64(7*units.Day/time.Second)%checkRounds + 1
	}
	switch found := j.run(ctx, io.Discard, "check", fmt.Sprintf("--read-data-subset=%d/%d", j.state.Round, checkRounds)); {
	case found == nil:
		j.state.Checked, j.state.Damage = now, ""
	case says(found, "repository contains errors", "LoadIndex returned errors"):
		j.state.Checked, j.state.Damage = now, found.Error()
		j.say(j.state.Damage)
	default:
		return found
	}
	return nil
}

// doubts reports whether damage is due for another look. The machine that found it may have only
// stood in, and never finish another backup.
func (s *state) doubts(now time.Time) bool {
	return s.Damage != "" && now.Sub(s.Checked).Abs() > recheckEvery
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
