// Package chat lets people deploy and look after deployments from an XMPP client, by forms or in
// plain words.
package chat

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// Options say where chat is served, and to whom.
type Options struct {
	Assistant *assistant.Assistant
	Login     xmpp.Login
	// Users are served besides those that SetUser stored, and their role here counts.
	Users []User
	// Room, if set, is told of every deployment's runs and alerts.
	Room xmpp.JID
	// Links may be nil.
	Links Links
	// Log is told of lost connections, and of what could not be delivered or stored.
	Log *slog.Logger
}

// Links returns a one-time web link at which one secret of a draft can be entered, or "".
type Links func(draftID, questionID string) (url string)

type service struct {
	Options
	conn    *xmpp.Conn
	started time.Time
	// ctx ends when the service does, and working counts the goroutines that it then waits for.
	ctx     context.Context
	working sync.WaitGroup

	mu      sync.Mutex
	people  map[xmpp.JID]*person
	watched map[state.Watch]bool
}

// patience bounds one exchange with the server.
const patience = 30 * time.Second

// Start logs in, and serves until ctx ends. wait returns once all has stopped.
func Start(ctx context.Context, options Options) (wait func(), err error) {
	s := &service{Options: options, started: time.Now(), ctx: ctx, people: map[xmpp.JID]*person{}, watched: map[state.Watch]bool{}}
	if _, err := s.users(); err != nil {
		return nil, err
	}
	watches, err := state.Watches(s.Assistant.Home()).Read()
	if err != nil {
		return nil, err
	}
	s.conn = xmpp.New(s.Login, xmpp.Handlers{
		Connected:    s.announce,
		Disconnected: func(err error) { s.Log.Warn("chat is waiting for its server", "cause", err) },
		Message:      s.receive,
		Presence:     s.answerPresence,
		Command:      s.command,
		Describe:     s.describe,
	})
	if err := s.conn.Connect(ctx); err != nil {
		return nil, err
	}
	s.working.Go(func() { s.conn.Run(ctx) })
	s.working.Go(s.reportToRooms)
	s.working.Go(s.relayAlerts)
	for _, w := range watches {
		s.watch(w)
	}
	return s.working.Wait, nil
}

const greeting = `Say "help" to begin.`

// announce shows the assistant as online. A component has no roster through which the server would.
func (s *service) announce(context.Context) {
	if !s.Login.Component {
		_ = s.conn.SendPresence(xmpp.Presence{Status: greeting})
		return
	}
	users, _ := s.users()
	for _, user := range users {
		_ = s.conn.SendPresence(xmpp.Presence{To: user.JID, Status: greeting})
	}
}

func (s *service) answerPresence(p xmpp.Presence) {
	if p.Type != xmpp.Subscribe && p.Type != xmpp.Probe || s.roleOf(p.From) == stranger {
		return
	}
	if p.Type == xmpp.Subscribe {
		_ = s.conn.SendPresence(xmpp.Presence{To: p.From.Bare(), Type: xmpp.Subscribed})
	}
	_ = s.conn.SendPresence(xmpp.Presence{To: p.From, Status: greeting})
}

// say sends a person a message, once there is a connection.
func (s *service) say(ctx context.Context, to xmpp.JID, text string) {
	err := s.conn.Await(ctx)
	if err == nil {
		_, err = s.conn.Send(xmpp.Message{To: to, Body: wording.Fit(text)})
	}
	s.note("cannot answer "+string(to.Bare()), err)
}

// lookEvery is how soon chat hears of a run or an alert, which may come from any process.
const lookEvery = time.Second

// often looks until the service ends, and logs the first of a row of errors.
func (s *service) often(what string, look func() error) {
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for failing := false; ; {
		err := look()
		if !failing {
			s.note(what, err)
		}
		failing = err != nil
		select {
		case <-s.ctx.Done():
			return
		case <-tick.C:
		}
	}
}

// note logs an error that there is nobody else to tell.
func (s *service) note(what string, err error) {
	if err != nil && s.ctx.Err() == nil {
		s.Log.Warn(what, "cause", err)
	}
}
