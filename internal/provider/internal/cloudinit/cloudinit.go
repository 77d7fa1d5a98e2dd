// Package cloudinit writes the user data with which a cloud's machine first boots.
package cloudinit

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// User is the account that an order's key opens. It may use sudo without a password, and the user
// data creates it, so it is the same on any image.
const User = "lipari-admin"

// maxBytes is EC2's limit on user data, which is the lowest among the clouds.
const maxBytes = 16 << 10

const setupPath = "/var/lib/cloud/instance/lipari-setup.sh"

type document struct {
	Hostname       string     `yaml:"hostname"`
	ManageEtcHosts string     `yaml:"manage_etc_hosts"`
	Users          []account  `yaml:"users"`
	DisableRoot    bool       `yaml:"disable_root"`
	PasswordLogin  bool       `yaml:"ssh_pwauth"`
	DeleteHostKeys bool       `yaml:"ssh_deletekeys"`
	HostKeys       hostKeys   `yaml:"ssh_keys"`
	Files          []file     `yaml:"write_files,omitempty"`
	Commands       [][]string `yaml:"runcmd,omitempty"`
}

type account struct {
	Name         string   `yaml:"name"`
	Shell        string   `yaml:"shell"`
	Sudo         string   `yaml:"sudo"`
	LockPassword bool     `yaml:"lock_passwd"`
	Keys         []string `yaml:"ssh_authorized_keys"`
}

type hostKeys struct {
	Private string `yaml:"ed25519_private"`
	Public  string `yaml:"ed25519_public"`
}

type file struct {
	Path        string `yaml:"path"`
	Permissions string `yaml:"permissions"`
	Content     string `yaml:"content"`
}

// UserData returns the cloud-config, not yet in base64, that names the machine, creates User, plants
// the order's one-time host key and runs its Setup. The same order always gives the same bytes.
func UserData(order launcher.Order) ([]byte, error) {
	if order.AuthorizedKey == "" || order.OneTimeHostKey.Private == "" || order.OneTimeHostKey.Public == "" {
		return nil, errors.New("cannot write user data: the order lacks its authorized key or its one-time host key")
	}
	body, err := yaml.Marshal(documentFor(order))
	if err != nil {
		return nil, fmt.Errorf("cannot write user data: %w", err)
	}
	data := append([]byte("#cloud-config\n"), body...)
	if len(data) > maxBytes {
		return nil, fmt.Errorf("cannot write user data: it has %d bytes, and a cloud takes %d", len(data), maxBytes)
	}
	return data, nil
}

func documentFor(order launcher.Order) document {
	config := document{
		Hostname:       order.Name,
		ManageEtcHosts: "localhost",
		Users: []account{{
			Name: User, Shell: "/bin/bash", Sudo: "ALL=(ALL) NOPASSWD:ALL", LockPassword: true,
			Keys: []string{strings.TrimSpace(order.AuthorizedKey)},
		}},
		DisableRoot:    true,
		DeleteHostKeys: true,
		HostKeys: hostKeys{
			Private: strings.TrimSpace(order.OneTimeHostKey.Private) + "\n",
			Public:  strings.TrimSpace(order.OneTimeHostKey.Public),
		},
	}
	if order.Setup != "" {
		config.Files = []file{{Path: setupPath, Permissions: "0600", Content: order.Setup}}
		config.Commands = [][]string{{"/bin/sh", setupPath}}
	}
	return config
}
