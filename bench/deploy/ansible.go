package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/report"
)

type ansibleResults struct {
	version     string
	first, idle timing
}

// A cloud's image comes with Python, so Ansible is not charged for it.
const installPython = "DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends python3 python3-apt"

var changes = regexp.MustCompile(`changed=[1-9]`)

// measureAnsible runs the playbook on machines like those of Lipari's plan.
func (b *bench) measureAnsible(ctx context.Context, plan *report.Plan) (r ansibleResults, err error) {
	home := filepath.Join(b.scratch, "ansible")
	provider := local.New(local.Options{Home: home, Cache: filepath.Join(b.cache, "local")})
	defer func() { err = errors.Join(err, provider.Release(context.WithoutCancel(ctx), ansibleDeployment)) }()
	log.Print("Ansible: booting machines and giving them Python, which is not timed")
	url, err := b.bootHosts(ctx, provider, plan)
	if err != nil {
		return r, err
	}
	// The path of a socket must be short.
	sockets, err := os.MkdirTemp("", "ssh")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(sockets)
	ansible := func(program string, arguments ...string) *exec.Cmd {
		// Debian's, whatever else is on the path.
		command := exec.CommandContext(ctx, "/usr/bin/"+program, append(arguments, "--inventory", b.inventoryFile())...)
		command.Dir = ansibleRoot
		command.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "ANSIBLE_CONFIG=ansible.cfg", "ANSIBLE_HOME="+b.scratch+"/.ansible", "ANSIBLE_SSH_CONTROL_PATH_DIR="+sockets)
		return command
	}
	version, err := output(ansible("ansible", "--version"))
	if err != nil {
		return r, err
	}
	r.version, _, _ = strings.Cut(string(version), "\n")
	if _, err := output(ansible("ansible", "all", "--module-name", "raw", "--args", installPython)); err != nil {
		return r, err
	}
	log.Print("Ansible: a deployment, and then nothing to do")
	if r.first, _, err = timed(ansible("ansible-playbook", "site.yaml"), home); err != nil {
		return r, err
	}
	log.Printf("it took %.1f s", r.first.wall.Seconds())
	password, err := os.ReadFile(filepath.Join(b.scratch, "secrets", "admin"))
	if err == nil {
		err = checkSite(ctx, url, password)
	}
	if err != nil {
		return r, err
	}
	r.idle, err = median(b.repeats, func() (timing, error) {
		took, printed, err := timed(ansible("ansible-playbook", "site.yaml"), home)
		if changes.Match(printed) {
			err = fmt.Errorf("a second run changed something:\n%s", printed)
		}
		return took, err
	})
	return r, err
}
