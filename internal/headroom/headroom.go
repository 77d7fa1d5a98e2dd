// Package headroom keeps the garbage collector idle while the program starts. The libraries fill some
// 5 MB with tables that stay, and collecting twice among them made the start a third longer.
package headroom

// room is never touched, so it takes no memory, but the collector counts it and puts its next turn off.
// The package imports nothing, which has it initialised before the libraries.
var room = make([]byte, 16<<20) //nolint:unused // its size is its use

// Release gives the room up, so that the collector keeps its usual pace after its next turn.
func Release() { room = nil }
