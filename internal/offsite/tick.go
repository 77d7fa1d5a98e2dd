package offsite

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/redact"
)

const longestPause = 30 * time.Minute

// tick does what is due. The timer calls it every minute, which also makes up for a time that was missed.
func (m *machine) tick(ctx context.Context, s *Schedule) error {
	now, st := m.now(), m.readState()
	satisfied := st.Good != nil && !st.Good.Began.Before(s.due(now)) && !st.Good.Began.After(now)
	pausing := now.Before(st.Retry) && st.Retry.Sub(now) <= longestPause
	if st.about(s.Source) && (satisfied && !st.doubts(now) || pausing || now.Before(st.Held)) {
		return nil
	}
	err := m.exclusively(ctx, s.Source, false, func(j *job) error {
		j.join(s.Source)
		err := j.advance(ctx, s)
		if err != nil && ctx.Err() == nil {
			j.state.Failure = redact.New(s.Secrets).String(err.Error())
			j.state.Retry = now.Add(min(time.Minute<<min(j.state.Attempts, 10), s.Every/4, longestPause) - time.Second)
			j.state.Attempts++
		}
		return err
	})
	if errors.Is(err, errBusy) {
		return nil
	}
	return err
}

// join forgets what was known of another repository.
func (j *job) join(source Source) {
	if !j.state.about(source) {
		*j.state = state{Location: source.Repository.Location(), Origin: source.Origin, Joined: j.now(), Working: true}
	}
}

func (j *job) advance(ctx context.Context, s *Schedule) error {
	all, err := j.backups(ctx)
	if err != nil {
		return err
	}
	locks, err := j.others(ctx)
	if err != nil {
		return err
	}
	t := s.decide(j.state, s.own(all, j.now()), len(locks) > 0, j.now())
	if !t.act || slices.ContainsFunc(locks, func(l lock) bool { return l.Exclusive }) {
		if j.state.Failure = ""; len(locks) == 0 && j.state.doubts(j.now()) {
			return j.check(ctx)
		}
		return nil
	}
	if t.open == nil {
		t.open = named(NewID(s.Deployment, j.now()))
	}
	d := &draft{restic: j.restic, source: s.Source, reason: Scheduled, layout: s.layout(), say: j.say}
	if err := d.takeUp(ctx, t.open); err != nil {
		return err
	}
	next := t.part
	for ; next < len(s.Parts) && s.Parts[next].Script != nil && s.Parts[next].Rank <= s.Parts[t.part].Rank; next++ {
		if err := d.add(ctx, s.Parts[next]); err != nil {
			// What was saved stays, so that the next attempt does not save it again.
			if next > t.part && ctx.Err() == nil {
				err = errors.Join(err, d.sign(ctx, false))
			}
			return err
		}
	}
	if err := d.sign(ctx, next == len(s.Parts)); err != nil {
		return err
	}
	j.state.Failure, j.state.Attempts = "", 0
	if next < len(s.Parts) {
		j.state.Awaited, j.state.Since = step{t.open.ID, next, true}, j.now()
		return nil
	}
	own, err := j.refresh(ctx, s.Source)
	if err == nil {
		j.keepUp(ctx, s, own)
	}
	return err
}

// refresh learns of the newest good backup, and returns all of the deployment's own.
func (j *job) refresh(ctx context.Context, source Source) ([]*Backup, error) {
	all, err := j.backups(ctx)
	if err != nil {
		return nil, err
	}
	own := source.own(all, j.now())
	if !j.state.about(source) {
		return own, nil
	}
	j.state.note(newest(own, isComplete))
	return own, j.remember()
}

// prepare proves that a schedule's repository works. It does not wait for a backup that is running.
func (m *machine) prepare(ctx context.Context, s *Schedule) error {
	r, err := m.open(s.Repository)
	if err != nil {
		return err
	}
	defer r.close()
	if err := r.reach(ctx, m.say); err != nil {
		return err
	}
	err = m.exclusively(ctx, s.Source, false, func(j *job) error {
		j.join(s.Source)
		j.state.Retry = time.Time{}
		_, err := j.refresh(ctx, s.Source)
		return err
	})
	if errors.Is(err, errBusy) {
		return nil
	}
	return err
}
