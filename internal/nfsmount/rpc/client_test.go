package rpc_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc/rpctest"
	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

var echo = rpc.Program{Name: "echo", Number: 7, Version: 1}

func clientOf(t *testing.T, handle rpctest.Handler) *rpc.Client {
	client := rpc.NewClient(rpctest.Serve(t, "127.0.0.1:0", handle).String(), echo, func(string) {})
	t.Cleanup(client.Close)
	return client
}

func TestConcurrentCallsGetTheirOwnReplies(t *testing.T) {
	const calls = 50
	var arrived, done sync.WaitGroup
	arrived.Add(calls)
	client := clientOf(t, func(call rpctest.Call) *xdr.Writer {
		arrived.Done()
		arrived.Wait()
		return new(xdr.Writer).Uint32(call.Procedure)
	})
	for i := range uint32(calls) {
		done.Go(func() {
			if reply, err := client.Call(t.Context(), i, rpc.Credentials{}, nil); err != nil || reply.Uint32() != i || reply.Resent {
				t.Errorf("call %d: %+v, %v", i, reply, err)
			}
		})
	}
	done.Wait()
}

func TestAnUnansweredCallIsResentUnderItsOwnNumber(t *testing.T) {
	for _, fault := range []string{"hang-up", "silence"} {
		t.Run(fault, func(t *testing.T) {
			var first atomic.Pointer[rpctest.Call]
			client := clientOf(t, func(call rpctest.Call) *xdr.Writer {
				if !first.CompareAndSwap(nil, &call) {
					return new(xdr.Writer).Bool(call.XID == first.Load().XID)
				}
				if fault == "silence" {
					<-t.Context().Done()
				}
				return nil
			})
			client.SetLostReply(200 * time.Millisecond)
			if reply, err := client.Call(t.Context(), 1, rpc.Credentials{}, nil); err != nil || !reply.Resent || !reply.Bool() {
				t.Errorf("got %+v, %v", reply, err)
			}
		})
	}
}

func TestACallWaitsForALateServerAndSaysSo(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	var reports []string
	client := rpc.NewClient(address, echo, func(status string) {
		if reports = append(reports, status); len(reports) == 1 {
			rpctest.Serve(t, address, func(rpctest.Call) *xdr.Writer { return new(xdr.Writer) })
		}
	})
	defer client.Close()
	if reply, err := client.Call(t.Context(), 1, rpc.Credentials{}, nil); err != nil || reply.Resent {
		t.Errorf("got %+v, %v; want a reply to a call sent once", reply, err)
	}
	if len(reports) != 2 || !strings.HasPrefix(reports[0], "waiting for echo at "+address) || !strings.HasSuffix(reports[1], "answers") {
		t.Errorf("reported %q", reports)
	}
}

func TestAWaitingCallEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := clientOf(t, func(rpctest.Call) *xdr.Writer {
		cancel()
		<-t.Context().Done()
		return nil
	})
	if _, err := client.Call(ctx, 1, rpc.Credentials{}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCredentialsCarrySixteenGroupsAtMost(t *testing.T) {
	seen := make(chan rpc.Credentials, 1)
	client := clientOf(t, func(call rpctest.Call) *xdr.Writer {
		seen <- call.Who
		return new(xdr.Writer)
	})
	if _, err := client.Call(t.Context(), 1, rpc.Credentials{UID: 33, GID: 34, Groups: make([]uint32, 40)}, nil); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(rpc.Credentials{UID: 33, GID: 34, Groups: make([]uint32, 16)}, <-seen); diff != "" {
		t.Error(diff)
	}
}

func TestFragmentsAreJoined(t *testing.T) {
	if got, err := rpc.ReadRecord(strings.NewReader("\x00\x00\x00\x02ab\x80\x00\x00\x01c")); err != nil || string(got) != "abc" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnotherProtocolIsRecognised(t *testing.T) {
	if _, err := rpc.ReadRecord(strings.NewReader("HTTP/1.1 400")); err == nil || !strings.Contains(err.Error(), "does not speak RPC") {
		t.Errorf("got %v", err)
	}
}
