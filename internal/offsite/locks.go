package offsite

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"
)

// A lock is restic's record of a process that is using the repository.
type lock struct {
	Time      time.Time `json:"time"`
	Exclusive bool      `json:"exclusive"`
	Hostname  string    `json:"hostname"`
}

// liveLocks removes the locks of processes that have died, and returns the others. restic takes a
// lock with this machine's name and an unknown process for dead, but another deployment may have a
// machine of the same name. So such a lock goes early only if a job here was cut short.
func (r *restic) liveLocks(ctx context.Context, cutShort bool) ([]lock, error) {
	all, err := r.locks(ctx)
	if err != nil {
		return nil, err
	}
	self, _ := os.Hostname()
	stale := func(l lock) bool { return time.Since(l.Time) > staleAge }
	namesake := slices.ContainsFunc(all, func(l lock) bool { return l.Hostname == self && !stale(l) })
	if namesake && cutShort || !namesake && slices.ContainsFunc(all, stale) {
		if _, err := r.ask(ctx, "unlock"); err != nil {
			return nil, err
		}
		if all, err = r.locks(ctx); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(all, stale), nil
}

func (r *restic) locks(ctx context.Context) ([]lock, error) {
	ids, err := r.ask(ctx, "list", "locks", "--no-lock", "--quiet")
	var all []lock
	for id := range strings.FieldsSeq(string(ids)) {
		// One that cannot be read has most likely just been released.
		if l, err := askJSON[lock](ctx, r, "cat", "lock", id); err == nil {
			all = append(all, l)
		}
	}
	return all, err
}
