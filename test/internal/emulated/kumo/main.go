// Kumo serves the emulator of that name on a port of loopback, prints its URL, and ends with its
// standard input. It is a module of its own, so that Lipari does not depend on the emulator.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/sivchari/kumo"
)

func main() {
	server := kumo.NewServer()
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}
