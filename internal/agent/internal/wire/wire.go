// Package wire defines the questions and answers that travel inside the agent's messages.
package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

const (
	// ChunkSize is the most data in one message. In base64 it leaves room for the other fields.
	ChunkSize = 64 << 10
	// MaxBodySize bounds a whole question or answer, which each side holds in memory.
	MaxBodySize = 128 << 20
)

// The operations, each with its question and its answer.
const (
	Start    = "start"    // an agent.Task; Started
	Poll     = "poll"     // Cursor; Progress
	Cancel   = "cancel"   // a key; nothing
	FindBlob = "find"     // a hash; true if the blob is there
	PutBlob  = "put"      // the content itself, not in JSON; its hash
	Survey   = "survey"   // an agent.Survey; agent.Findings
	Continue = "continue" // nothing; the next chunk of an answer
)

// Started answers Start.
type Started struct {
	// Refusal says why the task has not run and will not.
	Refusal string `json:"refusal,omitempty"`
}

// A Cursor is a place in a task's output.
type Cursor struct {
	Key    string `json:"key"`
	Offset int64  `json:"offset,omitempty"`
}

// Progress answers Poll, as soon as there is any or after some seconds without.
type Progress struct {
	// Lines are of type agent.Line.
	Lines []json.RawMessage `json:"lines,omitempty"`
	Next  int64             `json:"next"`
	// Result, an agent.Result, comes with the last of the lines.
	Result json.RawMessage `json:"result,omitempty"`
}

// A Frame is one line of a byte stream. A response has the tag of its request.
type Frame[Message any] struct {
	Tag     uint64  `json:"tag"`
	Message Message `json:"message"`
}

// Hash returns the name of some content: its SHA-256 in hexadecimal.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Chunk returns the chunk of a body that starts at an offset, and whether another follows.
func Chunk(body []byte, offset int) (chunk []byte, more bool) {
	end := min(offset+ChunkSize, len(body))
	return body[offset:end], end < len(body)
}
