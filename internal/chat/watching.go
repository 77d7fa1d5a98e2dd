package chat

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
)

// watch tells a person of a run until it ends, even across a restart. It returns false if they are
// being told already.
func (s *service) watch(w state.Watch) bool {
	if !s.setWatched(w, true) {
		return false
	}
	s.working.Go(func() {
		n := &narrator{service: s, to: w.JID, private: true}
		s.note("cannot tell "+string(w.JID.Bare())+" of a run", n.narrate(s.ctx, w.Run))
		if s.ctx.Err() == nil {
			if n.run.Rollback != 0 {
				s.watch(state.Watch{JID: w.JID, Run: n.run.Rollback})
			}
			s.setWatched(w, false)
		}
	})
	return true
}

func (s *service) setWatched(w state.Watch, watched bool) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watched[w] == watched {
		return false
	}
	if delete(s.watched, w); watched {
		s.watched[w] = true
	}
	s.note("cannot record who follows a run", state.Watches(s.Assistant.Home()).Update(func(all *[]state.Watch) {
		if *all = slices.DeleteFunc(*all, func(other state.Watch) bool { return other == w }); watched {
			*all = append(*all, w)
		}
	}))
	return true
}
