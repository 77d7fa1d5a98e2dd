package ownhost

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/systemssh"
)

//go:embed tenancy.sh
var tenancyScript string

// HandBackCommand does on a host what HandBack does.
const HandBackCommand = "sudo sh /var/lib/lipari-host/tenancy.sh hand-back"

// Owner names a machine of a deployment, as a claim does.
func Owner(deployment, machine string) string { return deployment + " " + machine }

// A TakenError says that a host has another owner.
type TakenError struct{ Destination, Owner string }

func (e *TakenError) Error() string {
	deployment, machine, _ := strings.Cut(e.Owner, " ")
	return fmt.Sprintf("cannot use %s: it is already machine %s of the deployment with the id %s; take that deployment down, or if it is lost, run %q there",
		e.Destination, machine, deployment, HandBackCommand)
}

// Claim marks a host as the owner's, unless it is, and from then on notes the packages that the
// agent installs there. Its error is a *TakenError if another has the host.
func Claim(ctx context.Context, destination, owner string, facts Facts) error {
	found, err := ask(ctx, destination, "claim", systemssh.AsRoot(tenancyScript, "claim", owner, strconv.FormatInt(facts.Disk>>10, 10), tenancyScript))
	if err == nil && found.one("owner") != owner {
		return &TakenError{destination, found.one("owner")}
	}
	return err
}

// HandBack removes the packages that the agent installed, the agent and the claim, if the host is the
// owner's. It confirms that the claim has gone.
func HandBack(ctx context.Context, destination, owner string) error {
	found, err := ask(ctx, destination, "hand back", systemssh.AsRoot(tenancyScript, "hand-back", owner))
	if err == nil && found.one("owner") == owner {
		return fmt.Errorf("cannot hand back %s: the claim is still there; run %q there", destination, HandBackCommand)
	}
	return err
}

// review notes the units that are about to be stopped, and returns the packages that the agent installed.
func review(ctx context.Context, destination string, units []string) ([]string, error) {
	found, err := ask(ctx, destination, "read what Lipari installed on", systemssh.AsRoot(tenancyScript, append([]string{"review"}, units...)...))
	return strings.Fields(found.one("installed")), err
}
