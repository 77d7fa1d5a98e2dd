package wire

// The operations that move a script's stream, each with its question and its answer.
const (
	Take = "take" // Place; the frame itself, or relay.None if it is not there yet
	Give = "give" // Place, a line end and the frame itself; true if there was room for it
)

// A Place names a frame of a task's stream.
type Place struct {
	Key   string `json:"key"`
	Index int    `json:"index"`
	// Taken is how many frames the controller has, which the machine can forget.
	Taken int `json:"taken,omitempty"`
}
