// Package relay passes a stream of any length between a script and a controller, as numbered frames.
// Only a few are held at a time, in files, so the stream outlives a connection and fills no disk.
package relay

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
)

const (
	frameSize = 512 << 10
	// Batch is how many frames a controller moves at once.
	Batch = 8
	// Window is how many a machine holds.
	Window = 2 * Batch
)

// A frame's first byte is its kind.
const (
	dataFrame = 'd'
	endFrame  = 'e' // holds the SHA-256 of the stream
)

// None answers a request for a frame that is not there.
const None = "n"

// A Packer cuts a stream into frames.
type Packer struct {
	from           io.Reader
	sum            hash.Hash
	drained, ended bool
}

// NewPacker returns a packer at the start of a stream.
func NewPacker(from io.Reader) *Packer { return &Packer{from: from, sum: sha256.New()} }

// Next returns a frame, or nil after the last.
func (p *Packer) Next() ([]byte, error) {
	if p.ended {
		return nil, nil
	}
	if p.drained {
		p.ended = true
		return p.sum.Sum([]byte{endFrame}), nil
	}
	frame := bytes.NewBuffer(append(make([]byte, 0, 1+frameSize+bytes.MinRead), dataFrame))
	n, err := frame.ReadFrom(io.LimitReader(p.from, frameSize))
	if err != nil {
		return nil, err
	}
	p.drained = n < frameSize
	p.sum.Write(frame.Bytes()[1:])
	return frame.Bytes(), nil
}

// An Unpacker joins frames into a stream.
type Unpacker struct {
	to    io.Writer
	sum   hash.Hash
	ended bool
}

// NewUnpacker returns an unpacker at the start of a stream.
func NewUnpacker(to io.Writer) *Unpacker { return &Unpacker{to: to, sum: sha256.New()} }

// Take writes the next frame.
func (u *Unpacker) Take(frame []byte) error {
	switch {
	case len(frame) > 0 && frame[0] == dataFrame:
		u.sum.Write(frame[1:])
		_, err := u.to.Write(frame[1:])
		return err
	case bytes.Equal(frame, u.sum.Sum([]byte{endFrame})):
		u.ended = true
		return nil
	}
	return errors.New("the data was damaged on its way")
}

// Ended reports whether the whole stream has come, and matches its checksum.
func (u *Unpacker) Ended() bool { return u.ended }
