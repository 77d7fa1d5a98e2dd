package offsite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lipari-deploy/lipari/internal/units"
)

func (m *machine) errand(ctx context.Context, e *Errand) error {
	switch {
	case e.Save != nil:
		return m.exclusively(ctx, e.Source, true, func(j *job) error { return j.saveOnRequest(ctx, e.Source, e.Save) })
	case !e.Hold.IsZero():
		return m.exclusively(ctx, e.Source, true, func(j *job) error {
			j.state.Held = e.Hold
			return nil
		})
	}
	r, err := m.open(e.Repository)
	if err != nil {
		return err
	}
	defer r.close()
	switch {
	case e.Load != nil:
		return r.load(ctx, e.Load, m.log, m.say)
	case e.List:
		ctx, cancel := within(ctx, reachTime)
		defer cancel()
		all, err := r.backups(ctx)
		if err != nil {
			return err
		}
		return json.NewEncoder(m.out).Encode(slices.DeleteFunc(all, func(b *Backup) bool { return !b.finished() }))
	case e.Describe != "":
		contents, err := r.contents(ctx, e.Describe)
		if err != nil {
			return err
		}
		return json.NewEncoder(m.out).Encode(contents)
	}
	for _, part := range e.Verify {
		if err := r.fetch(ctx, part, io.Discard, m.say); err != nil {
			return err
		}
		m.say(part.Name + ", of " + units.FormatSize(part.Size) + ", matches its checksum")
	}
	return nil
}

func (j *job) saveOnRequest(ctx context.Context, source Source, s *Saving) error {
	b := named(s.ID)
	if b == nil {
		return fmt.Errorf("%q is not the name of a backup", s.ID)
	}
	if s.First {
		if err := j.reach(ctx, j.say); err != nil {
			return err
		}
	}
	if err := j.awaitUpkeep(ctx); err != nil {
		return err
	}
	if !s.First {
		all, err := j.backups(ctx)
		if err != nil {
			return err
		}
		if b = newest(all, func(b *Backup) bool { return b.ID == s.ID && b.Receipt != "" }); b == nil {
			return errors.New("the repository lacks the earlier parts of " + s.ID)
		}
	}
	d := &draft{restic: j.restic, source: source, reason: s.Reason, say: j.say}
	if err := d.takeUp(ctx, b); err != nil {
		return err
	}
	d.contents.Omitted = append(d.contents.Omitted, s.Omitted...)
	for _, part := range s.Parts {
		if err := d.add(ctx, part); err != nil {
			return err
		}
	}
	if err := d.sign(ctx, s.Last); err != nil || !s.Last {
		return err
	}
	_, err := j.refresh(ctx, source)
	return err
}

// awaitUpkeep returns once nobody has the repository to themselves.
func (j *job) awaitUpkeep(ctx context.Context) error {
	for {
		asking, cancel := within(ctx, reachTime)
		locks, err := j.others(asking)
		cancel()
		at := slices.IndexFunc(locks, func(l lock) bool { return l.Exclusive })
		if err != nil || at < 0 {
			return err
		}
		j.say("waiting for " + locks[at].Hostname + " to finish with the repository; if it has died, its lock lapses within " + spell(staleAge))
		if err := sleep(ctx, lockPoll); err != nil {
			return err
		}
	}
}
