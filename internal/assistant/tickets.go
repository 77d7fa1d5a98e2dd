package assistant

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/store"
)

// Tickets are unguessable keys, each of which grants something for a time or until it is spent. They
// are stored, with the grant as JSON, so every controller honours them.
type Tickets[T any] struct {
	assistant *Assistant
	kind      string
	life      time.Duration
}

// NewTickets returns tickets that each last for life. A key of one kind is worthless as another.
func NewTickets[T any](a *Assistant, kind string, life time.Duration) Tickets[T] {
	return Tickets[T]{a, kind, life}
}

func (t Tickets[T]) of(key string) store.Ticket {
	return store.Ticket{Kind: t.kind, Digest: string(DigestOf(key))}
}

// Issue returns a new key.
func (t Tickets[T]) Issue(ctx context.Context, grant T) (string, error) {
	s, err := t.assistant.store(ctx)
	if err != nil {
		return "", err
	}
	key := rand.Text()
	return key, store.PutTicket(ctx, s, t.of(key), grant, time.Now().Add(t.life))
}

// Peek returns what a key grants, or nil, without spending it.
func (t Tickets[T]) Peek(ctx context.Context, key string) (*T, error) {
	return orNothing(read(ctx, t.assistant, func(s *store.Store) (*T, error) { return store.ReadTicket[T](ctx, s, t.of(key)) }))
}

// Spend is Peek, after which the key grants nothing. Of several who try at once, one gets the grant.
func (t Tickets[T]) Spend(ctx context.Context, key string) (*T, error) {
	grant, err := t.Peek(ctx, key) // so that a wrong key costs no write
	if grant == nil || err != nil {
		return nil, err
	}
	grant, err = read(ctx, t.assistant, func(s *store.Store) (*T, error) { return grant, s.SpendTicket(ctx, t.of(key)) })
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return grant, err
}
