// Command lipari designs, plans and runs deployments.
package main

import (
	"os"

	"github.com/lipari-deploy/lipari/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
