package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// shell runs a script in a folder, with lipari on its path, and returns its output.
func (d *deployment) shell(t *testing.T, folder, script string) string {
	t.Helper()
	var errors strings.Builder
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Stderr = folder, &errors
	command.Env = append(append(os.Environ(), "PATH="+programs+":"+os.Getenv("PATH")), d.env...)
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", script, err, tail(string(output)), tail(errors.String()))
	}
	return string(output)
}

func TestTheManualsFirstComponent(t *testing.T) {
	d, folder := newDeployment(t, "hello"), t.TempDir()
	manual, err := os.ReadFile("../docs/components.md")
	must(t, err)
	tutorial, _, _ := strings.Cut(string(manual), "\n## Catalogs")
	var printed string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(tutorial, -1) {
		printed = d.shell(t, folder, block[1])
	}
	if page := newBrowser(t, strings.TrimSpace(printed)).get(t, "/").body; !strings.Contains(page, "Good morning") || !strings.Contains(page, "is greetings, at ") {
		t.Errorf("the page is %q", page)
	}

	t.Run("ssh and Ansible get in with what export writes", func(t *testing.T) {
		d.shell(t, folder, `lipari export hello -o "my 100% access"`)
		if info, err := os.Stat(filepath.Join(folder, "my 100% access", "id_deployment")); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the key is %v: %v", info, err)
		}
		for _, command := range []string{
			`ssh -F "my 100% access/ssh_config" -o BatchMode=yes hello-m1 systemctl is-active mariadb`,
			`LC_ALL=C.UTF-8 ANSIBLE_SSH_ARGS= ansible -i "my 100% access/inventory.yaml" greeter -m raw -a "systemctl is-active site-greeter"`,
		} {
			if got := d.shell(t, folder, command); !regexp.MustCompile(`(?m)^active`).MatchString(got) {
				t.Errorf("%s printed %q", command, got)
			}
		}
	})
}

func TestATrialFindsAComponentThatIsNotIdempotent(t *testing.T) {
	d, folder := newDeployment(t, "unused"), t.TempDir()
	d.removed = true
	d.shell(t, folder, `lipari catalog new restless && sed -i 's/^      - service: site-restless$/&\n      - {service: site-restless, state: restarted}/' restless/component.yaml`)
	if _, errors, err := d.try(t, "catalog", "test", filepath.Join(folder, "restless")); err == nil || !strings.Contains(errors, "site-restless.service on m1 was stopped or restarted") {
		t.Errorf("it ended with %v:\n%s", err, tail(errors))
	}
	if left := d.run(t, "status", "--json"); strings.Contains(left, "trial-") {
		t.Errorf("the trial is still there: %s", left)
	}
}
