package xdr

import (
	"errors"
	"testing"
)

func TestStringsArePaddedToFourBytes(t *testing.T) {
	for text, want := range map[string]string{"": "\x00\x00\x00\x00", "é": "\x00\x00\x00\x02é\x00\x00", "four": "\x00\x00\x00\x04four"} {
		if got := new(Writer).Text(text).Bytes(); string(got) != want {
			t.Errorf("%q encodes as %q, want %q", text, got, want)
		}
	}
}

func TestOnlyAWholeMessageReadsWithoutError(t *testing.T) {
	message := new(Writer).Uint64(1 << 40).Text("odd").Bool(true).Bytes()
	for size := range len(message) + 1 {
		r := NewReader(message[:size])
		intact := r.Uint64() == 1<<40 && r.Text() == "odd" && r.Bool()
		if whole := size == len(message); intact != whole || (r.Err() == nil) != whole {
			t.Errorf("%d of %d bytes: intact %v, error %v", size, len(message), intact, r.Err())
		}
	}
}

func TestAnAbsurdLengthIsAnError(t *testing.T) {
	r := NewReader([]byte("\xff\xff\xff\xffdata"))
	if got := r.Opaque(); got != nil || !errors.Is(r.Err(), ErrTruncated) {
		t.Errorf("got %q, %v", got, r.Err())
	}
}
