package guard

import (
	"maps"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/jsonfile"
)

// revocations are the sessions that were signed out, each with the time at which it would have
// expired. They are stored, since a cookie outlasts the server if the token does.
type revocations struct {
	file jsonfile.File[map[string]time.Time]
	// here holds this server's own, which count even if they could not be stored.
	here sync.Map
}

func (r *revocations) add(session string, expiry time.Time) error {
	r.here.Store(session, true)
	return r.file.Update(func(all *map[string]time.Time) {
		if *all == nil {
			*all = map[string]time.Time{}
		}
		maps.DeleteFunc(*all, func(_ string, old time.Time) bool { return time.Now().After(old) })
		(*all)[session] = expiry
	})
}

func (r *revocations) has(session string) (bool, error) {
	all, err := r.file.Read()
	_, stored := all[session]
	_, here := r.here.Load(session)
	return stored || here, err
}
