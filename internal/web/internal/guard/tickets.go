package guard

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

// Tickets are unguessable keys, each of which grants something once and for a limited time.
type Tickets[T any] struct {
	life   time.Duration
	mu     sync.Mutex
	issued map[[sha256.Size]byte]ticket[T]
}

type ticket[T any] struct {
	grant  T
	expiry time.Time
}

func (t ticket[T]) valid() bool { return time.Now().Before(t.expiry) }

// NewTickets returns tickets that each last for life.
func NewTickets[T any](life time.Duration) *Tickets[T] {
	return &Tickets[T]{life: life, issued: map[[sha256.Size]byte]ticket[T]{}}
}

// Issue returns a new key.
func (t *Tickets[T]) Issue(grant T) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.issued, func(_ [sha256.Size]byte, old ticket[T]) bool { return !old.valid() })
	key := rand.Text()
	t.issued[sha256.Sum256([]byte(key))] = ticket[T]{grant, time.Now().Add(t.life)}
	return key
}

// Peek returns what a key grants, without spending it.
func (t *Tickets[T]) Peek(key string) (grant T, valid bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.issued[sha256.Sum256([]byte(key))]
	return found.grant, found.valid()
}

// Spend reports whether a key was valid. It no longer is.
func (t *Tickets[T]) Spend(key string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	hash := sha256.Sum256([]byte(key))
	defer delete(t.issued, hash)
	return t.issued[hash].valid()
}
