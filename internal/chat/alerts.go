package chat

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// relayAlerts tells operators and rooms of each alert once. Of those that were raised while chat was
// not served, it tells the open ones.
func (s *service) relayAlerts() {
	file := state.Relayed(s.Assistant.Home())
	relayed, err := file.Read()
	s.note("cannot tell which alerts were sent", err)
	s.often("cannot read the alerts", func() error {
		alerts, err := s.Assistant.Alerts(s.ctx)
		last := relayed
		for _, alert := range alerts {
			if !alert.Time.After(last) {
				continue
			}
			if alert.Open || alert.Time.After(s.started) {
				s.broadcast(alert)
			}
			if s.ctx.Err() == nil {
				relayed = alert.Time
				s.note("cannot record that an alert was sent", file.Update(func(stored *time.Time) { *stored = relayed }))
			}
		}
		return err
	})
}

// broadcast waits for a connection, but not for ever for any one listener.
func (s *service) broadcast(alert report.Alert) {
	if s.conn.Await(s.ctx) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(s.ctx, 4*patience)
	defer cancel()
	var sending sync.WaitGroup
	for to, private := range s.audience(alert.Deployment) {
		sending.Go(func() {
			n := &narrator{service: s, to: to, private: private}
			s.note("cannot alert "+string(to), n.deliver(ctx, xmpp.Message{Body: wording.Alert(alert, private)}))
		})
	}
	sending.Wait()
}

// audience holds the operators, as true, and the rooms that a deployment reports to, as false.
func (s *service) audience(deployment string) map[xmpp.JID]bool {
	audience := map[xmpp.JID]bool{}
	rooms, err := state.Rooms(s.Assistant.Home()).Read()
	s.note("cannot report to rooms", err)
	for _, room := range append(rooms, state.Room{Deployment: deployment, JID: s.Room}) {
		if room.Deployment == deployment && room.JID != "" {
			audience[room.JID] = false
		}
	}
	users, _ := s.users() // roleOf logs the error
	for _, user := range users {
		if s.roleOf(user.JID) == operator {
			audience[user.JID] = true
		}
	}
	return audience
}

func (t *turn) alerts(ctx context.Context, _ []string) (string, error) {
	alerts, err := t.Assistant.Alerts(ctx)
	return wording.OpenAlerts(slices.DeleteFunc(alerts, func(alert report.Alert) bool { return !alert.Open })), err
}
