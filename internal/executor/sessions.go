package executor

import (
	"context"
	"sync"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/target"
)

// sessions keeps one connection to each machine for the length of a run.
type sessions struct {
	targets     target.Set
	credentials target.Credentials
	mu          sync.Mutex
	open        map[string]target.Session
}

func newSessions(targets target.Set, c target.Credentials) *sessions {
	return &sessions{targets: targets, credentials: c, open: map[string]target.Session{}}
}

func (s *sessions) get(ctx context.Context, m *inventory.Machine, waiting func(string)) (target.Session, error) {
	s.mu.Lock()
	session := s.open[m.Name]
	s.mu.Unlock()
	if session != nil {
		return session, nil
	}
	session, err := s.targets[m.Target].Connect(ctx, s.credentials, m, waiting)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if first := s.open[m.Name]; first != nil {
		session.Close()
		return first, nil
	}
	s.open[m.Name] = session
	return session, nil
}

// drop closes the connection to a machine, so that the next use makes another.
func (s *sessions) drop(machine string) {
	s.mu.Lock()
	session := s.open[machine]
	delete(s.open, machine)
	s.mu.Unlock()
	if session != nil {
		session.Close()
	}
}

func (s *sessions) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.open {
		session.Close()
	}
	clear(s.open)
}
