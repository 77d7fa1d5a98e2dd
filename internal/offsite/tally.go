package offsite

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"time"

	"github.com/lipari-deploy/lipari/internal/units"
)

// A tally counts and hashes what is written to it, and now and then says how much that is.
type tally struct {
	hash  hash.Hash
	size  int64
	moved func()
	verb  string
	say   func(string)
	told  time.Time
}

func newTally(verb string, say func(string)) *tally {
	return &tally{hash: sha256.New(), moved: func() {}, verb: verb, say: say, told: time.Now()}
}

func (t *tally) Write(data []byte) (int, error) {
	t.moved()
	if t.size += int64(len(data)); time.Since(t.told) > 30*time.Second {
		t.told = time.Now()
		t.say(t.verb + " " + units.FormatSize(t.size) + " so far")
	}
	return t.hash.Write(data)
}

func (t *tally) digest() string { return hex.EncodeToString(t.hash.Sum(nil)) }
