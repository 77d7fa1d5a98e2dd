// Command lipari-supervisor runs one deployment's local machines, as root. Lipari starts it.
package main

import (
	"fmt"
	"os"

	"github.com/lipari-deploy/lipari/internal/provider/local/supervisor"
)

func main() {
	if err := supervisor.Run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "lipari-supervisor:", err)
		os.Exit(1)
	}
}
