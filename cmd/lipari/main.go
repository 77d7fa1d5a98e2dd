// Command lipari designs, plans and runs deployments.
package main

import (
	"os"

	"github.com/lipari-deploy/lipari/internal/cli"
	"github.com/lipari-deploy/lipari/internal/headroom"
)

func main() {
	headroom.Release()
	os.Exit(cli.Main(os.Args[1:]))
}
