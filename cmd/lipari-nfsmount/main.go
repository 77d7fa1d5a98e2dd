// Command lipari-nfsmount mounts an NFS export through FUSE, on machines whose kernel has no NFS client.
package main

import (
	"os"

	"github.com/lipari-deploy/lipari/internal/nfsmount"
)

func main() {
	os.Exit(nfsmount.Main(os.Args[1:], os.Stdout, os.Stderr))
}
