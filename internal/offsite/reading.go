package offsite

import (
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/units"
)

// The exit statuses of a reading.
const (
	fine    = int(agent.Fine)
	warning = int(agent.Warning)
	trouble = int(agent.Trouble)
)

// grace is how late a backup may be, besides the time that the last one took.
func (s *Schedule) grace() time.Duration { return min(max(s.Every/4, time.Minute), 6*time.Hour) }

// reading says how the backups are doing, from what the machine remembers. One that does not report
// speaks only of its own failures.
func (s *Schedule) reading(st *state, now time.Time) (line string, status int) {
	line, deadline := "none yet", st.Joined.Add(max(s.grace(), abandonDelay))
	if good := st.Good; good != nil {
		line = "the last good one is " + spell(now.Sub(good.Began)) + " old"
		deadline = good.Written.Add(s.Every + s.grace())
	}
	overdue := s.Reports && now.After(deadline)
	if overdue {
		line, status = "overdue: "+line, trouble
	}
	cause := ""
	switch {
	case st.Damage != "":
		cause, status = "the repository is damaged: "+st.Damage, trouble
	case st.Neglect != "" && now.Sub(st.Neglected) > neglectLimit:
		cause, status = "the repository's upkeep has failed for "+spell(now.Sub(st.Neglected))+": "+st.Neglect, trouble
	case st.Failure != "":
		cause, status = "the last attempt failed: "+st.Failure, max(status, warning)
	case s.Reports && st.Awaited.Due && st.Awaited.Part < len(s.Parts):
		part := s.Parts[st.Awaited.Part]
		cause = "waiting for " + part.Name + " from " + part.From
	case st.Neglect != "":
		cause, status = "the repository's upkeep failed: "+st.Neglect, max(status, warning)
	}
	switch {
	case !s.Reports:
		return cause, status
	case cause == "":
		return line, status
	}
	return line + "; " + cause, status
}

// spell writes a length of time in the largest unit that it holds two of.
func spell(d time.Duration) string {
	switch {
	case d >= 2*units.Day:
		return fmt.Sprintf("%d days", d/units.Day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d hours", d/time.Hour)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%d minutes", d/time.Minute)
	}
	return fmt.Sprintf("%d seconds", max(d/time.Second, 0))
}
