package prosody_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/prosody"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

func TestAccountsChangeWhetherOrNotTheServerRuns(t *testing.T) {
	t.Parallel()
	server := open(t, t.TempDir())
	roots, err := server.Roots()
	must(t, err)
	jid := "first.user-1@" + server.Domain()
	login := xmpp.Login{JID: xmpp.JID(jid), Password: `a "]]\ password`, Server: server.ClientAddress(), RootCAs: roots}
	must(t, server.SetAccount(t.Context(), jid, secret.New(login.Password)))
	hold(t, server)
	for _, change := range []func() error{
		func() error { return server.SetAccount(t.Context(), jid, secret.New("another")) },
		func() error { return server.RemoveAccount(t.Context(), jid) },
	} {
		must(t, xmpplink.Visit(t.Context(), login, func(ctx context.Context, conn *xmpp.Conn) error {
			if err := change(); err != nil || conn.Ping(ctx, login.JID.Domain()) == nil {
				return errors.Join(err, errors.New("the connection outlived its password"))
			}
			return nil
		}))
		refused(t, xmpplink.Try(t.Context(), login), xmpp.ErrRefused.Error())
		login.Password = "another"
	}
}

func TestTheAssistantHasRoomsAndUploads(t *testing.T) {
	t.Parallel()
	server := open(t, t.TempDir())
	hold(t, server)
	roots, err := server.Roots()
	must(t, err)
	login := xmpp.Login{
		JID: xmpp.JID(server.Assistant()), Password: server.ComponentSecret().Reveal(), Server: server.ComponentAddress(),
		RootCAs: roots, Component: true,
	}
	must(t, xmpplink.Visit(t.Context(), login, func(ctx context.Context, conn *xmpp.Conn) error {
		url, err := conn.Upload(ctx, xmpp.JID(server.Domain()), xmpp.File{Name: "a.txt", MediaType: "text/plain", Data: []byte("text")})
		if err == nil && !strings.HasPrefix(url, "https://"+server.WebAddress()+"/") {
			t.Errorf("the upload is at %s", url)
		}
		return errors.Join(err, conn.Join(ctx, xmpp.JID("reports@"+server.Rooms()+"/lipari")))
	}))
}

func TestAMachineCannotEnterARoom(t *testing.T) {
	t.Parallel()
	server := open(t, t.TempDir())
	hold(t, server)
	roots, err := server.Roots()
	must(t, err)
	visit := func(jid string, work func(context.Context, *xmpp.Conn) error) error {
		if err := server.SetAccount(t.Context(), jid, secret.New("password")); err != nil {
			return err
		}
		login := xmpp.Login{JID: xmpp.JID(jid), Password: "password", Server: server.ClientAddress(), RootCAs: roots}
		return xmpplink.Visit(t.Context(), login, work)
	}
	room := xmpp.JID("reports@" + server.Rooms())
	must(t, visit("admin@"+server.Domain(), func(ctx context.Context, person *xmpp.Conn) error {
		if err := person.Join(ctx, room.With("admin")); err != nil {
			return err
		}
		return visit("m1.blog@"+server.MachineDomain(), func(ctx context.Context, machine *xmpp.Conn) error {
			if machine.Join(ctx, room.With("m1")) == nil {
				return errors.New("the machine is in the room")
			}
			return machine.Ping(ctx, xmpp.JID(server.MachineDomain()))
		})
	}))
}

func TestAnOrdinaryUserRunsAServer(t *testing.T) {
	if testing.Short() || os.Geteuid() != 0 {
		t.Skip("needs root, to become another user")
	}
	const nobody = 65534
	folder, err := os.MkdirTemp("", "lipari-prosody-")
	must(t, err)
	defer os.RemoveAll(folder)
	self, err := os.ReadFile("/proc/self/exe")
	must(t, errors.Join(err, os.Chown(folder, nobody, nobody), os.WriteFile(filepath.Join(folder, "test"), self, 0o755)))
	t.Parallel() // only now: a program forked during the write would keep the file busy
	command := exec.Command(filepath.Join(folder, "test"), "-test.short")
	command.Dir, command.Env = folder, append(os.Environ(), "TMPDIR="+folder)
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestAServerThatWasAbandonedStopsByItself(t *testing.T) {
	if testing.Short() {
		t.Skip("takes half a minute")
	}
	if err := prosody.Installed(); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	home := t.TempDir()
	server := open(t, home)
	// A pin that goes behind Lipari's back leaves the server as a killed holder would.
	must(t, server.Pin("blog"))
	must(t, hold(t, server)())
	must(t, os.Remove(filepath.Join(home, "xmpp", "pins", "blog")))
	eventually(t, "the server to stop", func() bool { return server.Process() == 0 })
}
