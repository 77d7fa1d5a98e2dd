// Package xdr encodes and decodes the primitive types of RFC 4506 that NFS version 3 uses.
package xdr

import (
	"encoding/binary"
	"errors"
)

// ErrTruncated is the error of a Reader that was asked for more than its message holds.
var ErrTruncated = errors.New("the message ends too early")

// Writer builds a message. Its methods return the Writer, so that calls chain.
type Writer struct{ buf []byte }

// Bytes returns the message so far.
func (w *Writer) Bytes() []byte { return w.buf }

// Uint32 appends an unsigned integer or an enumeration's value.
func (w *Writer) Uint32(v uint32) *Writer {
	w.buf = binary.BigEndian.AppendUint32(w.buf, v)
	return w
}

// Uint64 appends an unsigned hyper integer.
func (w *Writer) Uint64(v uint64) *Writer {
	w.buf = binary.BigEndian.AppendUint64(w.buf, v)
	return w
}

// Bool appends a boolean.
func (w *Writer) Bool(v bool) *Writer {
	if v {
		return w.Uint32(1)
	}
	return w.Uint32(0)
}

// Opaque appends bytes of variable length.
func (w *Writer) Opaque(v []byte) *Writer {
	var zeros [3]byte
	w.Uint32(uint32(len(v)))
	w.buf = append(append(w.buf, v...), zeros[:-len(v)&3]...)
	return w
}

// Text appends a string, byte for byte.
func (w *Writer) Text(v string) *Writer { return w.Opaque([]byte(v)) }

// Reader takes a message apart. Past the end it returns zero values, so a caller checks Err once, after reading.
type Reader struct {
	buf []byte
	err error
}

// NewReader reads from message without copying it.
func NewReader(message []byte) *Reader { return &Reader{buf: message} }

// Err returns ErrTruncated if any read went past the end.
func (r *Reader) Err() error { return r.err }

// Skip passes over n bytes.
func (r *Reader) Skip(n int) { r.take(uint64(n)) }

// Uint32 reads an unsigned integer or an enumeration's value.
func (r *Reader) Uint32() uint32 {
	if b := r.take(4); b != nil {
		return binary.BigEndian.Uint32(b)
	}
	return 0
}

// Uint64 reads an unsigned hyper integer.
func (r *Reader) Uint64() uint64 {
	if b := r.take(8); b != nil {
		return binary.BigEndian.Uint64(b)
	}
	return 0
}

// Bool reads a boolean.
func (r *Reader) Bool() bool { return r.Uint32() != 0 }

// Opaque reads bytes of variable length. The result shares the message's memory.
func (r *Reader) Opaque() []byte {
	n := uint64(r.Uint32())
	if b := r.take(n + -n&3); b != nil {
		return b[:n:n]
	}
	return nil
}

// Text reads a string.
func (r *Reader) Text() string { return string(r.Opaque()) }

func (r *Reader) take(n uint64) []byte {
	if n > uint64(len(r.buf)) {
		r.buf, r.err = nil, ErrTruncated
		return nil
	}
	b := r.buf[:n]
	r.buf = r.buf[n:]
	return b
}
