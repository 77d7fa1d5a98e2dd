// Package rpctest runs a scripted RPC server on loopback, for faults that a real server cannot be made to show.
package rpctest

import (
	"encoding/binary"
	"net"
	"slices"
	"testing"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

// Call is a call as the server received it.
type Call struct {
	XID, Program, Procedure uint32
	Who                     rpc.Credentials
	Args                    *xdr.Reader
}

// Handler returns a call's results, or nil to drop the connection. Each call has a goroutine of its own.
type Handler func(Call) *xdr.Writer

// Serve listens on address until the test ends.
func Serve(t *testing.T, address string, handle Handler) *net.TCPAddr {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go handle.converse(socket)
		}
	}()
	return listener.Addr().(*net.TCPAddr)
}

// Frame returns a message as one record.
func Frame(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, 1<<31|uint32(len(message))), message...)
}

// Decode reads a call's header.
func Decode(record []byte) Call {
	r := xdr.NewReader(record)
	call := Call{XID: r.Uint32(), Args: r}
	r.Skip(8) // The message's type and the RPC version.
	call.Program = r.Uint32()
	r.Skip(4) // The program's version.
	call.Procedure = r.Uint32()
	r.Skip(12) // The credentials' flavour, length and stamp.
	r.Opaque() // The machine's name.
	call.Who = rpc.Credentials{UID: r.Uint32(), GID: r.Uint32()}
	for range r.Uint32() {
		call.Who.Groups = append(call.Who.Groups, r.Uint32())
	}
	r.Skip(8) // The empty verifier.
	return call
}

func (handle Handler) converse(socket net.Conn) {
	defer socket.Close()
	for {
		record, err := rpc.ReadRecord(socket)
		if err != nil {
			return
		}
		go handle.answer(socket, Decode(record))
	}
}

func (handle Handler) answer(socket net.Conn, call Call) {
	results := handle(call)
	if results == nil {
		socket.Close()
		return
	}
	accepted := new(xdr.Writer).Uint32(call.XID).Uint32(1).Uint32(0).Uint32(0).Opaque(nil).Uint32(0)
	if _, err := socket.Write(Frame(slices.Concat(accepted.Bytes(), results.Bytes()))); err != nil {
		socket.Close()
	}
}
