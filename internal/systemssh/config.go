package systemssh

import (
	"context"
	"fmt"
	"strings"
)

// DirectName returns the name or address to which ssh connects for a destination, or "" if it goes by
// way of a jump host or a proxy. It reads the configuration, and connects to nothing.
func DirectName(ctx context.Context, destination string) (string, error) {
	ssh, err := command(ctx, []string{"-G", "-T"}, destination)
	if err != nil {
		return "", err
	}
	output, err := ssh.Output()
	if err != nil {
		return "", fmt.Errorf("cannot read ssh's configuration for %s: %w", destination, err)
	}
	var name string
	for line := range strings.Lines(string(output)) {
		switch setting, value, _ := strings.Cut(strings.TrimSpace(line), " "); setting {
		case "hostname":
			name = value
		case "proxyjump", "proxycommand":
			return "", nil
		}
	}
	return name, nil
}
