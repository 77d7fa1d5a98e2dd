//go:build linux

package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"
)

const pollInterval = time.Second

// A Fleet keeps a guest behind each server of a cloud.
type Fleet struct {
	t    *testing.T
	list func(context.Context) ([]Server, error)
	// life ends with the test, and keepers then destroy their guests.
	life    context.Context
	keepers sync.WaitGroup

	// polling keeps an older listing from being applied after a newer one.
	polling sync.Mutex
	mutex   sync.Mutex
	members map[string]*member
}

// A member is a server and its guest. The fleet's mutex guards server and running.
type member struct {
	guest   *Guest
	server  Server
	running bool
	remove  context.CancelFunc
}

// Follow boots a guest for each server that list reports, keeps its addresses, rules and power as
// reported, and destroys it when the server goes or the test ends.
func Follow(t *testing.T, list func(context.Context) ([]Server, error)) *Fleet {
	t.Helper()
	life, end := context.WithCancel(context.Background())
	f := &Fleet{t: t, list: list, life: life, members: map[string]*member{}}
	f.keepers.Go(func() {
		for last := ""; life.Err() == nil; pause(life, pollInterval) {
			if err := f.poll(); err != nil && life.Err() == nil && err.Error() != last {
				last = err.Error()
				t.Logf("the rig cannot follow the servers: %v", err)
			}
		}
	})
	t.Cleanup(func() {
		end()
		f.keepers.Wait()
	})
	return f
}

// Sync lists the servers now. When it returns, the rules of every running guest are current.
func (f *Fleet) Sync(t *testing.T) {
	t.Helper()
	must(t, f.poll())
}

// Guest waits for a server's guest to run, and for its cloud-init to finish.
func (f *Fleet) Guest(t *testing.T, id string) *Guest {
	t.Helper()
	var guest *Guest
	must(t, await(f.life, "the guest of "+id, func() (err error) {
		f.mutex.Lock()
		m := f.members[id]
		running := m != nil && m.running
		f.mutex.Unlock()
		if !running {
			return errors.New("it is not running")
		}
		guest = m.guest
		_, err = guest.Try(f.life, "timeout 30 sh -c 'until [ -e /run/cloud-init/result.json ]; do sleep 0.2; done'")
		return err
	}))
	return guest
}

func (f *Fleet) poll() error {
	f.polling.Lock()
	defer f.polling.Unlock()
	servers, err := f.list(f.life)
	if err != nil {
		return err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	listed := map[string]bool{}
	for _, server := range servers {
		listed[server.ID] = true
		err = errors.Join(err, f.update(server))
	}
	for id, m := range f.members {
		if !listed[id] {
			m.remove()
			delete(f.members, id)
		}
	}
	return err
}

// update is called with the mutex held.
func (f *Fleet) update(server Server) error {
	if !server.Private.Is4() {
		return fmt.Errorf("%s has no private IPv4 address", server.ID)
	}
	server.Hostname = cmp.Or(server.Hostname, "guest")
	if m := f.members[server.ID]; m != nil {
		m.server = server
		return router.update(m.guest, server)
	}
	machine, err := newMachine(fmt.Sprintf("guest%d", guestsMade.Add(1)))
	if err != nil {
		return err
	}
	ctx, remove := context.WithCancel(f.life)
	m := &member{guest: &Guest{machine}, server: server, remove: remove}
	f.members[server.ID] = m
	f.keepers.Go(func() {
		if err := f.keep(ctx, m, server); ctx.Err() == nil {
			f.t.Errorf("the rig cannot run the guest of %s: %v", server.ID, err)
		}
		if err := errors.Join(router.unplug(m.guest), machine.destroy()); err != nil {
			f.t.Errorf("the rig cannot remove the guest of %s: %v", server.ID, err)
		}
	})
	return nil
}

// keep boots a guest, and turns it off and on with its server until ctx ends.
func (f *Fleet) keep(ctx context.Context, m *member, first Server) error {
	err := m.guest.install(ctx, first)
	if err == nil {
		err = f.connect(m)
	}
	for on := true; err == nil; err = cmp.Or(err, ctx.Err()) {
		pause(ctx, pollInterval/10)
		f.mutex.Lock()
		wanted := !m.server.Stopped
		m.running = on && wanted
		f.mutex.Unlock()
		switch {
		case on && !wanted:
			err = m.guest.machine.powerOff(ctx)
		case wanted && !on:
			err = m.guest.machine.powerOn(ctx)
		}
		on = wanted
	}
	return err
}

func (f *Fleet) connect(m *member) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return router.plug(m.guest, m.server)
}
