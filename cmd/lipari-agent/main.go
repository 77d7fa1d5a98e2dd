// Command lipari-agent carries out Lipari's tasks on a machine. Lipari installs and starts it.
package main

import (
	"os"

	"github.com/lipari-deploy/lipari/internal/agent/server"
	"github.com/lipari-deploy/lipari/internal/offsite"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == "backup" {
		os.Exit(offsite.Main(os.Args[2:]))
	}
	os.Exit(server.Main(os.Args[1:]))
}
