package nfs3

import (
	"errors"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc/rpctest"
	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

// step is one expected call. A nil reply drops the connection.
type step struct {
	procedure uint32
	reply     *xdr.Writer
}

func status(code uint32) *xdr.Writer { return new(xdr.Writer).Uint32(code) }

// foundFile is a lookup's reply for an empty regular file.
func foundFile(handle string) *xdr.Writer {
	w := status(0).Text(handle).Bool(true).Uint32(1)
	for range 10 {
		w.Uint64(0)
	}
	return w
}

func callerOf(t *testing.T, handle rpctest.Handler) Caller {
	quiet := func(string) {}
	address := rpctest.Serve(t, "127.0.0.1:0", handle).String()
	client := &Client{rpc: rpc.NewClient(address, nfsProgram, quiet), report: quiet, readSize: 4, writeSize: 4}
	t.Cleanup(client.Close)
	return client.As(rpc.Credentials{})
}

func scripted(t *testing.T, steps ...step) Caller {
	var next atomic.Int32
	t.Cleanup(func() {
		if int(next.Load()) != len(steps) {
			t.Errorf("%d calls, want %d", next.Load(), len(steps))
		}
	})
	return callerOf(t, func(call rpctest.Call) *xdr.Writer {
		i := int(next.Add(1)) - 1
		if i >= len(steps) || steps[i].procedure != call.Procedure {
			t.Errorf("call %d is to the unexpected procedure %d", i, call.Procedure)
			return status(5)
		}
		return steps[i].reply
	})
}

func TestARefusalIsForgivenOnlyIfTheCallMetItself(t *testing.T) {
	a, b := Place{"dir", "a"}, Place{"dir", "b"}
	remove := func(c Caller) error { return c.Remove(t.Context(), a) }
	rename := func(c Caller) error { return c.Rename(t.Context(), a, b) }
	mkdir := func(c Caller) error { _, err := c.Mkdir(t.Context(), a, 0o755); return err }
	link := func(c Caller) error { _, err := c.Link(t.Context(), "mine", a); return err }
	mine, other := step{procLookup, foundFile("mine")}, step{procLookup, foundFile("other")}
	for name, c := range map[string]struct {
		run   func(Caller) error
		steps []step
		want  error
	}{
		"remove sent once":     {remove, []step{{procRemove, status(2)}}, syscall.ENOENT},
		"remove resent":        {remove, []step{{procRemove, nil}, {procRemove, status(2)}}, nil},
		"remove resent, busy":  {remove, []step{{procRemove, nil}, {procRemove, status(10008)}, {procRemove, status(2)}}, nil},
		"remove forbidden":     {remove, []step{{procRemove, nil}, {procRemove, status(13)}}, syscall.EACCES},
		"rename arrived":       {rename, []step{mine, {procRename, nil}, {procRename, status(2)}, mine}, nil},
		"rename lost the race": {rename, []step{mine, {procRename, nil}, {procRename, status(2)}, other}, syscall.ENOENT},
		"mkdir met a file":     {mkdir, []step{{procMkdir, nil}, {procMkdir, status(17)}, other}, syscall.EEXIST},
		"link arrived":         {link, []step{{procLink, nil}, {procLink, status(17)}, mine}, nil},
		"link lost the race":   {link, []step{{procLink, nil}, {procLink, status(17)}, other}, syscall.EEXIST},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := c.run(scripted(t, c.steps...)); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestStatusesBecomeLinuxErrors(t *testing.T) {
	for code, want := range map[uint32]error{63: syscall.ENAMETOOLONG, 66: syscall.ENOTEMPTY, 69: syscall.EDQUOT, 70: syscall.ESTALE} {
		if _, err := scripted(t, step{procGetAttr, status(code)}).GetAttr(t.Context(), "file"); !errors.Is(err, want) {
			t.Errorf("status %d gives %v, want %v", code, err, want)
		}
	}
}

func written(count, stability uint32) *xdr.Writer {
	return status(0).Bool(false).Bool(false).Uint32(count).Uint32(stability).Uint64(0)
}

func TestWritesAreStableAndGoOnAfterAShortOne(t *testing.T) {
	const text = "0123456789"
	caller := callerOf(t, func(call rpctest.Call) *xdr.Writer {
		_, offset, _, stability, data := call.Args.Text(), call.Args.Uint64(), call.Args.Uint32(), call.Args.Uint32(), call.Args.Text()
		if want := text[offset:min(10, offset+4)]; data != want || stability != 2 {
			t.Errorf("at %d got %q with stability %d, want %q with 2", offset, data, stability, want)
		}
		return written(uint32(min(3, len(data))), stability)
	})
	if n, err := caller.Write(t.Context(), "file", 0, []byte(text)); n != len(text) || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestAnUnstableWriteIsNotAcknowledged(t *testing.T) {
	if n, err := scripted(t, step{procWrite, written(1, 0)}).Write(t.Context(), "file", 0, []byte("x")); n != 0 || err == nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestAShortReadIsNotTheEndOfTheFile(t *testing.T) {
	part := func(data string, atEnd bool) step {
		return step{procRead, status(0).Bool(false).Uint32(uint32(len(data))).Bool(atEnd).Text(data)}
	}
	buffer := make([]byte, 10)
	n, err := scripted(t, part("ab", false), part("cde", true)).Read(t.Context(), "file", 0, buffer)
	if err != nil || string(buffer[:n]) != "abcde" {
		t.Errorf("got %q, %v", buffer[:n], err)
	}
}

func TestAListingStartsAgainWhenTheServerLosesItsPlace(t *testing.T) {
	page := func(name string, atEnd bool) step {
		return step{procReadDirPlus, status(0).Bool(false).Uint64(0).
			Bool(true).Uint64(1).Text(name).Uint64(9).Bool(false).Bool(false).Bool(false).Bool(atEnd)}
	}
	entries, err := scripted(t, page("old", false), step{procReadDirPlus, status(10003)}, page("new", true)).List(t.Context(), "dir")
	if err != nil || len(entries) != 1 || entries[0].Name != "new" {
		t.Errorf("got %v, %v", entries, err)
	}
}
