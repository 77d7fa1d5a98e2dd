// Package ownhost works on a machine that the user already has, through the system's ssh: it measures
// the host, claims it for a deployment, reaches its agent, and hands it back.
package ownhost

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/internal/systemssh"
)

//go:embed measure.sh
var measureScript string

// measureTime bounds a host that accepts the login and then hangs, as on a dead network filesystem.
const measureTime = time.Minute

// Facts are what a host is, and who has it.
type Facts struct {
	// User is who ssh logs in as.
	User, System, Architecture string
	// Memory is all that the host has, and Disk what was free before it was claimed, in bytes.
	Cores, Memory, Disk int64
	Features            []string
	// Address is the one at which ssh arrived, or else the host's first. It is empty if there is none.
	Address string
	// Owner is empty if the host is free.
	Owner string

	systemd bool
	// sudo is what sudo said on refusing.
	sudo string
}

// Measure changes nothing, and needs no root.
func Measure(ctx context.Context, destination string) (Facts, error) {
	silent := &systemssh.Failure{Destination: destination, Cause: systemssh.Unreachable, Said: fmt.Sprintf("no answer in %s", measureTime)}
	ctx, cancel := context.WithTimeoutCause(ctx, measureTime, silent)
	defer cancel()
	answers, err := ask(ctx, destination, "measure", systemssh.Script(measureScript))
	if err != nil {
		return Facts{}, err
	}
	return factsOf(answers), nil
}

func factsOf(a answers) Facts {
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(a.one(name), 10, 48) // Usable refuses the zero.
		return n
	}
	// Rounding hides what a new kernel takes for itself, and what logs add from one plan to the next.
	const kibibyte, memoryStep, diskStep = 1 << 10, 64 << 20, 1 << 30
	return Facts{
		User: a.one("user"), System: a.one("system"), Architecture: a.one("architecture"),
		Cores: number("cores"), Memory: number("memory") * kibibyte / memoryStep * memoryStep, Disk: number("disk") * kibibyte / diskStep * diskStep,
		Features: a["feature"], Address: firstReachable(a.one("addresses")), Owner: a.one("owner"),
		systemd: a.one("init") == "systemd", sudo: a.one("sudo"),
	}
}

func firstReachable(addresses string) string {
	for text := range strings.FieldsSeq(addresses) {
		if address, err := netip.ParseAddr(text); err == nil && address.IsGlobalUnicast() {
			return address.Unmap().String()
		}
	}
	return ""
}

// Usable returns an error unless Lipari can deploy on the host.
func (f Facts) Usable() error {
	switch {
	case !slices.Contains(debian.Systems(), f.System):
		return fmt.Errorf("it runs %s, and Lipari deploys on %s; take it out of the design's hosts", f.System, strings.Join(debian.Systems(), " and "))
	case f.Architecture != "amd64" && f.Architecture != "arm64":
		return fmt.Errorf("its architecture is %s, and Lipari deploys on amd64 and arm64; take it out of the design's hosts", f.Architecture)
	case !f.systemd:
		return errors.New("it did not boot with systemd, which runs the services; take it out of the design's hosts")
	case f.sudo != "":
		return &sshlink.SudoError{User: f.User, Output: f.sudo}
	case f.Cores <= 0 || f.Memory <= 0:
		return errors.New("its cores and memory cannot be read; check that nproc and /proc/meminfo work there")
	}
	return nil
}
