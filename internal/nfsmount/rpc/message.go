package rpc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

const (
	rpcVersion   = 2
	typeCall     = 0
	typeReply    = 1
	authNone     = 0
	maxGroups    = 16
	lastFragment = 1 << 31
	maxRecord    = 4 << 20

	// AuthSys numbers the authentication flavour that every call uses.
	AuthSys = 1
)

// ErrDenied means that the server refused the caller rather than the call.
var ErrDenied = errors.New("the server rejects the credentials or the source port")

// Credentials name the user for whom a call is made. The protocol carries the first 16 groups only.
type Credentials struct {
	UID, GID uint32
	Groups   []uint32
}

func (c Credentials) encode() []byte {
	groups := c.Groups[:min(len(c.Groups), maxGroups)]
	w := new(xdr.Writer).Uint32(0).Text("lipari").Uint32(c.UID).Uint32(c.GID).Uint32(uint32(len(groups)))
	for _, group := range groups {
		w.Uint32(group)
	}
	return w.Bytes()
}

// encodeCall returns a whole record, mark included.
func encodeCall(xid uint32, program Program, procedure uint32, who Credentials, args []byte) []byte {
	header := new(xdr.Writer).Uint32(0).Uint32(xid).Uint32(typeCall).Uint32(rpcVersion).
		Uint32(program.Number).Uint32(program.Version).Uint32(procedure).
		Uint32(AuthSys).Opaque(who.encode()).Uint32(authNone).Opaque(nil)
	record := slices.Concat(header.Bytes(), args)
	binary.BigEndian.PutUint32(record, lastFragment|uint32(len(record)-4))
	return record
}

// ReadRecord reads one message from a stream, joining its fragments.
func ReadRecord(stream io.Reader) ([]byte, error) {
	var record []byte
	for {
		var mark uint32
		if err := binary.Read(stream, binary.BigEndian, &mark); err != nil {
			return nil, err
		}
		start, size := len(record), int(mark&^lastFragment)
		if size > maxRecord-start {
			return nil, errors.New("what answers on this port does not speak RPC")
		}
		record = append(record, make([]byte, size)...)
		if _, err := io.ReadFull(stream, record[start:]); err != nil {
			return nil, err
		}
		if mark&lastFragment != 0 {
			return record, nil
		}
	}
}

// decodeReply returns a reader at the procedure's results.
func decodeReply(record []byte, program Program) (*xdr.Reader, error) {
	const success, noProgram, noVersion = 0, 1, 2
	r := xdr.NewReader(record)
	r.Skip(4)
	if r.Uint32() != typeReply {
		return nil, errors.New("the server's answer is not an RPC reply")
	}
	if denied := r.Bool(); denied {
		return nil, ErrDenied
	}
	r.Skip(4)
	r.Opaque() // The verifier, which AUTH_SYS does not need.
	switch status := r.Uint32(); status {
	case success:
		return r, r.Err()
	case noProgram, noVersion:
		return nil, fmt.Errorf("the server does not offer version %d of %s on this port", program.Version, program.Name)
	default:
		return nil, fmt.Errorf("the server could not run the call (RPC status %d)", status)
	}
}
