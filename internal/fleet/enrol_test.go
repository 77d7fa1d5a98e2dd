package fleet_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/fleet"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

func (m *machine) expectRefusal(t *testing.T, password string) {
	t.Helper()
	if err := xmpplink.Try(patient(t), m.login(t, m.Machine, password)); !errors.Is(err, xmpp.ErrRefused) {
		t.Errorf("a login as %s gave %v, want a refusal", m.Machine, err)
	}
}

func TestATokenWorksOnceAndOutlivesRepeatedOrders(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m := r.order(t, "m1")
	if r.enrol(t, m.name, false) != m.Enrolment {
		t.Error("a machine that is still being made got another token")
	}
	m.start(t)
	client := r.dial(t, m)
	m.expectRefusal(t, m.Token)
	reused := m.Exchange(patient(t), "a second password")
	refused(t, reused, xmpp.ErrRefused.Error())
	refused(t, reused, "token: cannot log in to ")
	if r.enrol(t, m.name, true) != m.Enrolment {
		t.Error("a machine that exists got another token")
	}
	m.expectRefusal(t, m.Token)
	succeed(t, client)
}

func TestALostMachinesSuccessorGetsANewToken(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lost := r.boot(t, "m1")
	succeed(t, r.dial(t, lost))
	next := r.boot(t, "m1")
	lost.expectRefusal(t, lost.credential(t))
	succeed(t, r.dial(t, next))
	if tasks, _ := os.ReadDir(filepath.Join(next.state, "tasks")); next.Token == lost.Token || len(tasks) != 1 {
		t.Errorf("the new machine ran %d tasks, or has the old token", len(tasks))
	}
}

func TestACrashInMidExchangeIsRecovered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for name, serverHeard := range map[string]bool{"early": false, "late": true} {
		m := r.order(t, name)
		must(t, os.WriteFile(filepath.Join(m.state, "credential"), []byte("stored-before-the-crash"), 0o600))
		if serverHeard {
			must(t, m.Exchange(patient(t), m.credential(t)))
		}
		m.start(t)
		succeed(t, r.dial(t, m))
		m.expectRefusal(t, m.Token)
	}
}

// revokeOneOfTwo requires that only the revoked machine loses its connection and its credential.
func (r rig) revokeOneOfTwo(t *testing.T) {
	t.Helper()
	gone, kept := r.boot(t, "m1"), r.boot(t, "m2")
	goneClient, keptClient := r.dial(t, gone), r.dial(t, kept)
	succeed(t, goneClient)
	gone.expectRefusal(t, gone.Token)
	must(t, r.Revoke(patient(t), gone.name))
	must(t, r.Revoke(patient(t), gone.name))
	if _, err := goneClient.Survey(patient(t), agent.Survey{}); err == nil {
		t.Error("a revoked agent still answers")
	}
	gone.expectRefusal(t, gone.credential(t))
	succeed(t, keptClient)
}

func TestRevokingEndsACredentialAndItsConnection(t *testing.T) {
	t.Parallel()
	newRig(t).revokeOneOfTwo(t)
}

func TestRevokingNeedsNoRunningServer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m, server := r.boot(t, "m1"), r.server(t)
	must(t, r.dial(t, m).Close())
	must(t, server.Unpin(r.Deployment))
	must(t, r.Revoke(patient(t), ""))
	if server.Process() != 0 {
		t.Error("a server runs")
	}
	release, err := server.Hold(patient(t))
	must(t, err)
	m.expectRefusal(t, m.credential(t))
	must(t, release())
}

func TestCloudMachinesNeedAnAddressThatTheyCanReach(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Forward = nil
	_, err := r.Enrol(patient(t), "m1", program, nil)
	refused(t, err, "LIPARI_XMPP_ADDRESS")
}

func TestTheFirstBootScriptIsSmallAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	invitation := fleet.Invitation{Enrolment: newRig(t).enrol(t, "m1", false), URL: `https://localhost/it's $(here)`, Hash: strings.Repeat("0", 64)}
	script, err := invitation.Setup()
	must(t, err)
	_, assignment, _ := strings.Cut(script, "\nurl=")
	assignment, _, _ = strings.Cut(assignment, "\n")
	url, err := exec.Command("sh", "-c", "printf %s "+assignment).Output()
	must(t, errors.Join(err, exec.Command("sh", "-n", "-c", script).Run()))
	if string(url) != `https://localhost/it%27s $(here)` || len(script) > 4000 {
		t.Errorf("a script of %d bytes fetches %q", len(script), url)
	}
	invitation.Enrolment.Authority = strings.Repeat(invitation.Enrolment.Authority, 20)
	_, err = invitation.Setup()
	refused(t, err, "over the limit")
}

func TestOnlyThePinnedAgentIsInstalled(t *testing.T) {
	t.Parallel()
	r, folder := newRig(t), t.TempDir()
	invitation, err := r.Enrol(patient(t), "m1", program, nil)
	must(t, err)
	fetch := func(invitation fleet.Invitation) (installed, output string) {
		script, err := invitation.Setup()
		must(t, err)
		_, script, _ = strings.Cut(script, "fetch-agent <<'END'\n")
		script, _, _ = strings.Cut(script, "\nEND\n")
		command := exec.Command("sh", "-c", strings.ReplaceAll(script, "/usr/local/lib/lipari", folder))
		command.Env = []string{"PATH=" + os.Getenv("PATH")}
		said, _ := command.CombinedOutput()
		content, _ := os.ReadFile(filepath.Join(folder, "lipari-agent"))
		return string(content), string(said)
	}
	other := invitation
	other.Hash = strings.Repeat("0", 64)
	if installed, output := fetch(other); installed != "" || !strings.Contains(output, "is not the agent that Lipari expects") {
		t.Errorf("under another hash, %q was installed: %s", installed, output)
	}
	if installed, output := fetch(invitation); installed != string(program.Content) {
		t.Errorf("%q was installed: %s", installed, output)
	}
}
