package chat

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

const (
	maxQueued     = 64
	maxMessage    = 64 << 10
	maxRemembered = 256
)

type arrival struct {
	xmpp.Message
	at time.Time
}

// receive queues what a listed person wrote to the assistant themselves. All else gets no answer.
func (s *service) receive(m xmpp.Message) {
	direct := (m.Type == xmpp.Chat || m.Type == xmpp.Normal) && !m.ThroughRoom && !m.Forwarded
	if !direct || strings.TrimSpace(m.Body) == "" || s.roleOf(m.From) == stranger {
		return
	}
	select {
	case s.person(m.From).inbox <- arrival{m, time.Now()}:
	default:
		_, _ = s.conn.Send(xmpp.Message{To: m.From, Body: "I am still busy with your earlier messages, so I dropped that one."})
	}
}

func (s *service) readInbox(p *person) {
	for {
		select {
		case <-s.ctx.Done():
			return
		case m := <-p.inbox:
			p.turn.Lock()
			s.read(m)
			p.turn.Unlock()
		}
	}
}

func (s *service) read(m arrival) {
	ctx, role := actingFor(s.ctx, m.From), s.roleOf(m.From)
	replayed, err := s.remember(m.Message)
	switch {
	case role == stranger || replayed:
	case err != nil:
		s.say(ctx, m.From, wording.Problem(err))
	case m.Delayed:
		s.say(ctx, m.From, "A message of yours arrived late, so I did nothing with it. Send it again if you still mean it.")
	case m.Replaces != "":
		s.say(ctx, m.From, "I do not act on corrections. Send it as a new message.")
	case len(m.Body) > maxMessage:
		s.say(ctx, m.From, fmt.Sprintf("That message is too long: the limit is %d KiB.", maxMessage>>10))
	default:
		s.converse(ctx, m, role)
	}
}

// remember records a message before it is acted on, and reports whether it has come before.
func (s *service) remember(m xmpp.Message) (replayed bool, err error) {
	if m.ID == "" {
		return false, nil
	}
	// The body counts too, since some clients number their messages from 1 at each login.
	sum := sha256.Sum256([]byte(m.ID + "\x00" + m.Body))
	digest := hex.EncodeToString(sum[:5])
	err = state.Seen(s.Assistant.Home()).Update(func(seen *map[xmpp.JID][]string) {
		if *seen == nil {
			*seen = map[xmpp.JID][]string{}
		}
		earlier := (*seen)[m.From.Bare()]
		if replayed = slices.Contains(earlier, digest); !replayed {
			(*seen)[m.From.Bare()] = append(earlier[max(len(earlier)+1-maxRemembered, 0):], digest)
		}
	})
	return replayed, err
}

// A person's messages and commands are dealt with one at a time, and never wait for anyone else's.
type person struct {
	turn  sync.Mutex
	inbox chan arrival
}

func (s *service) person(jid xmpp.JID) *person {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.people[jid.Bare()]
	if p == nil {
		p = &person{inbox: make(chan arrival, maxQueued)}
		s.people[jid.Bare()] = p
		s.working.Go(func() { s.readInbox(p) })
	}
	return p
}
