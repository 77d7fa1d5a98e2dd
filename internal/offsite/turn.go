package offsite

import "time"

// A step is the next part of a scheduled backup.
type step struct {
	// Backup is empty if none has begun.
	Backup string `json:"backup,omitempty"`
	Part   int    `json:"part"`
	// Due tells one wait for a first part from the next.
	Due bool `json:"due"`
}

const (
	// standInDelay is how long a part may stand still before the next machine in line saves it.
	standInDelay = 3 * time.Minute
	// abandonDelay is how long a backup may stand still before the next one takes its place.
	abandonDelay = 15 * time.Minute
)

// A turn is what a machine does about the schedule. The zero value is nothing.
type turn struct {
	// act says that it saves the part, of the open backup or else of a new one.
	act  bool
	open *Backup
	part int
}

// awaited returns the step that the schedule is waiting for, if any, and its backup if that has begun.
func (s *Schedule) awaited(own []*Backup, held, now time.Time) (step, *Backup) {
	good := newest(own, isComplete)
	if good != nil && !good.Began.Before(s.due(now)) {
		return step{}, nil
	}
	open := newest(own, func(b *Backup) bool {
		return b == good || b.Reason == Scheduled && b.layout == s.layout() && !b.Began.Before(held) && b.done < len(s.Parts)
	})
	if open == good {
		return step{Due: true}, nil
	}
	return step{open.ID, open.done, true}, open
}

// decide notes what the schedule is waiting for, and says whether that is this machine. busy means
// that someone is at work in the repository, so that the backup does not count as standing still.
func (s *Schedule) decide(st *state, own []*Backup, busy bool, now time.Time) turn {
	good := newest(own, isComplete)
	if !s.Reports && good != nil && st.Good != nil && good.ID != st.Good.ID {
		st.Neglect = "" // it only stood in, and the upkeep is another's again
	}
	st.note(good)
	next, open := s.awaited(own, st.Held, now)
	if next != st.Awaited || busy {
		st.Awaited, st.Since = next, now
	}
	// A machine that replaces a lost one is empty until its data is restored, and a backup of that
	// would become the latest. So it sits out the time for which it came too late.
	if !next.Due || st.Good != nil && st.Good.Began.Before(st.Joined) && s.due(now).Before(st.Joined) {
		return turn{}
	}
	still := now.Sub(st.Since)
	mine := func(part int, waited time.Duration) bool {
		return s.Parts[part].Script != nil && waited >= time.Duration(s.Parts[part].Rank)*standInDelay
	}
	if open != nil && open.Began.Before(s.due(now)) && still >= abandonDelay && mine(0, still-abandonDelay) {
		return turn{act: true}
	}
	return turn{mine(next.Part, still), open, next.Part}
}
