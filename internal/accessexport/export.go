// Package accessexport writes what OpenSSH and Ansible need in order to reach a deployment's machines.
package accessexport

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// A Deployment is what the files are written from.
type Deployment struct {
	Name, PrivateKey string
	Machines         []Machine
}

// A Machine is reached at Destination with the user's own ssh configuration, or else with the
// deployment's key: at Host, through any Jump host, or through the program Tunnel.
type Machine struct {
	Name, Address, User, HostKey string
	Destination, Host, Jump      string
	Tunnel                       []string
	Services                     []string
}

// A File is one of those to write. A Private one is for its owner's eyes only.
type File struct {
	Name    string
	Content []byte
	Private bool
}

const (
	configFile = "ssh_config"
	hostsFile  = "known_hosts"
	keyFile    = "id_deployment"
)

// SSH returns the files for "ssh -F", which are to lie in a folder with this absolute path.
func SSH(d Deployment, folder string) ([]File, error) {
	if strings.ContainsAny(folder, "\"\\$\r\n") {
		return nil, fmt.Errorf("ssh cannot be told of a folder whose path holds a quote, a backslash, a dollar sign or a line end: %q", folder)
	}
	path := func(name string) string { return `"` + unexpanded(filepath.Join(folder, name)) + `"` }
	var config, known strings.Builder
	for _, m := range d.Machines {
		alias := d.Name + "-" + m.Name
		if m.Destination != "" {
			fmt.Fprintf(&config, "# %s is your own %s.\n\n", alias, m.Destination)
			continue
		}
		fmt.Fprintf(&known, "%s %s\n", alias, strings.TrimSpace(m.HostKey))
		fmt.Fprintf(&config, "Host %s\n  HostName %s\n  User %s\n  Port 22\n", alias, m.Host, cmp.Or(m.User, "root"))
		fmt.Fprintf(&config, "  IdentityFile %s\n  IdentitiesOnly yes\n", path(keyFile))
		fmt.Fprintf(&config, "  HostKeyAlias %s\n  UserKnownHostsFile %s\n  StrictHostKeyChecking yes\n", alias, path(hostsFile))
		if m.Jump != "" {
			fmt.Fprintf(&config, "  ProxyJump %s\n", m.Jump)
		} else if m.Tunnel != nil {
			fmt.Fprintf(&config, "  ProxyCommand %s\n", unexpanded(shellWords(m.Tunnel...)))
		}
		config.WriteString("\n")
	}
	config.WriteString("Host *\n  Include ~/.ssh/config /etc/ssh/ssh_config\n")
	files := []File{{Name: configFile, Content: []byte(config.String())}}
	if known.Len() > 0 {
		files = append(files, File{Name: hostsFile, Content: []byte(known.String())}, File{Name: keyFile, Content: []byte(d.PrivateKey), Private: true})
	}
	return files, nil
}

// Ansible returns those of SSH, and an inventory with a group for each service.
func Ansible(d Deployment, folder string) ([]File, error) {
	files, err := SSH(d, folder)
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "all:\n  vars:\n    ansible_ssh_common_args: !unsafe %s\n", quoted("-F "+shellWords(filepath.Join(folder, configFile))))
	out.WriteString("    ansible_python_interpreter: /usr/bin/python3\n  hosts:\n")
	groups := map[string][]string{}
	for _, m := range d.Machines {
		alias := d.Name + "-" + m.Name
		fmt.Fprintf(&out, "    %s:\n      private_address: %s\n", alias, quoted(m.Address))
		if m.Destination != "" {
			writeDestination(&out, m.Destination)
		}
		for _, service := range m.Services {
			group := strings.ReplaceAll(service, "-", "_")
			if group == "all" || group == "ungrouped" {
				group += "_"
			}
			groups[group] = append(groups[group], alias)
		}
	}
	out.WriteString("  children:\n")
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(&out, "    %s:\n      hosts:\n", quoted(group))
		for _, alias := range slices.Compact(groups[group]) {
			fmt.Fprintf(&out, "        %s:\n", alias)
		}
	}
	return append(files, File{Name: "inventory.yaml", Content: []byte(out.String())}), nil
}

func writeDestination(out *strings.Builder, destination string) {
	u, err := url.Parse("ssh://" + strings.TrimPrefix(destination, "ssh://"))
	if err != nil {
		u = &url.URL{Host: destination}
	}
	for _, setting := range [][2]string{{"host", u.Hostname()}, {"user", u.User.Username()}, {"port", u.Port()}} {
		if setting[1] != "" {
			fmt.Fprintf(out, "      ansible_%s: %s\n", setting[0], quoted(setting[1]))
		}
	}
}

// quoted writes a text as JSON, which YAML reads as it is.
func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

func shellWords(words ...string) string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(all, " ")
}

// unexpanded keeps ssh from reading a per cent sign as a token.
func unexpanded(text string) string { return strings.ReplaceAll(text, "%", "%%") }
