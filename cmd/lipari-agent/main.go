// Command lipari-agent carries out Lipari's tasks on a machine. Lipari installs and starts it.
package main

import (
	"os"

	"github.com/lipari-deploy/lipari/agent/server"
)

func main() {
	os.Exit(server.Main(os.Args[1:]))
}
