package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

const nickname = "Lipari"

func (t *turn) report(ctx context.Context, args []string) (string, error) {
	name, rooms := args[0], state.Rooms(t.Assistant.Home())
	isIts := func(r state.Room) bool { return r.Deployment == name }
	if err := design.CheckName(name); err != nil {
		return "", err
	}
	if len(args) == 1 {
		all, err := rooms.Read()
		if i := slices.IndexFunc(all, isIts); i >= 0 {
			return fmt.Sprintf("%s reports to %s.", name, all[i].JID), err
		}
		return name + " has no room of its own.", err
	}
	address := strings.TrimSuffix(args[len(args)-1], "?join")
	if address == "nobody" {
		return name + " no longer reports to a room of its own.", rooms.Update(func(all *[]state.Room) { *all = slices.DeleteFunc(*all, isIts) })
	}
	room, err := xmpp.ParseJID(address)
	if err != nil || room.Local() == "" {
		return "", errUsage
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := t.conn.Join(ctx, room.With(nickname)); err != nil {
		return "", fmt.Errorf("cannot join %s: %w", room.Bare(), err)
	}
	return fmt.Sprintf("%s now reports to %s, where everyone can read it.", name, room.Bare()), rooms.Update(func(all *[]state.Room) {
		*all = append(slices.DeleteFunc(*all, isIts), state.Room{Deployment: name, JID: room.Bare(), Since: time.Now()})
	})
}

// A roomReporter finds the runs that rooms have not been told of.
type roomReporter struct {
	*service
	// names are all the deployments seen so far: one that has gone still has its removal to report.
	names map[string]bool
	told  map[state.Watch]time.Time
}

func (s *service) reportToRooms() {
	r := &roomReporter{service: s, names: map[string]bool{}, told: map[state.Watch]time.Time{}}
	s.often("cannot report to rooms", func() error {
		rooms, err := r.rooms()
		for _, room := range rooms {
			r.catchUp(room)
		}
		return err
	})
}

func (r *roomReporter) rooms() ([]state.Room, error) {
	rooms, err := state.Rooms(r.Assistant.Home()).Read()
	if err != nil || r.Room == "" {
		return rooms, err
	}
	names, err := r.Assistant.Names(r.ctx)
	for _, name := range names {
		r.names[name] = true
	}
	for name := range r.names {
		rooms = append(rooms, state.Room{Deployment: name, JID: r.Room})
	}
	return rooms, err
}

func (r *roomReporter) catchUp(room state.Room) {
	runs, _ := r.Assistant.Runs(r.ctx, room.Deployment) // It may not exist yet.
	for _, run := range runs {
		w := state.Watch{JID: room.JID, Run: run.ID}
		past := run.State != report.RunRunning && (run.Ended.Before(r.started) || run.Ended.Before(room.Since))
		if past || r.told[w].Equal(run.Started) {
			continue
		}
		r.told[w] = run.Started
		n := &narrator{service: r.service, to: room.JID}
		r.working.Go(func() { r.note("cannot report to "+string(room.JID), n.narrate(r.ctx, run.ID)) })
	}
}
