package agent

import "context"

// ProtocolVersion is in every message. Each side refuses a message of any other version.
const ProtocolVersion = 1

// MaxMessageSize bounds the JSON form of every Request and Response, in bytes.
const MaxMessageSize = 96 << 10

// A Transport carries requests to one machine's agent. It need not understand them, nor keep
// concurrent calls in order. An error from Call leaves it unknown whether the request arrived.
type Transport interface {
	Call(ctx context.Context, request Request) (Response, error)
	Close() error
}

// A Request is one message to an agent. A question and its answer, each of any size, make up an
// exchange, and travel as chunks: the next is sent only when the last has been answered.
type Request struct {
	Version int `json:"version"`
	// Exchange is chosen at random, and is the same in all the requests of an exchange.
	Exchange  string `json:"exchange"`
	Operation string `json:"operation"`
	// Offset is the place of Data in the question, or that of the chunk wanted from the answer.
	Offset int    `json:"offset,omitempty"`
	Data   []byte `json:"data,omitempty"`
	// More says that the question goes on in another request.
	More bool `json:"more,omitempty"`
}

// A Response answers one Request.
type Response struct {
	Version int `json:"version"`
	// Error says why the agent refused the request. It ends the exchange.
	Error string `json:"error,omitempty"`
	Data  []byte `json:"data,omitempty"`
	// More says that the answer goes on, and the rest is to be asked for.
	More bool `json:"more,omitempty"`
}
