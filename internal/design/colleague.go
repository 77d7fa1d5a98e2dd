package design

import (
	"bytes"
	"crypto/rsa"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const (
	maxColleagues = 200
	leastRSABits  = 2048
)

// A Colleague may log in to every machine, to an account of that name.
type Colleague struct {
	Name string
	// Keys are lines for authorized_keys, without options or comments.
	Keys []string
}

var (
	accountPattern = lazy.Regexp(`^[a-z][a-z0-9_-]{0,31}$`)
	// systemAccounts are users or groups on a new machine of some target.
	systemAccounts = []string{"root", "admin", "adm", "backup", "debian", "lipari", "mail", "nobody", "operator", "staff", "sudo", "users", "www-data"}
)

func readColleagues(n yamlfile.Node) []Colleague {
	if n.Kind() == yamlfile.List || n.Kind() == yamlfile.Scalar {
		n.Fail("each colleague needs a name", "write NAME: KEY, one to a line")
		return nil
	}
	var all []Colleague
	owners := map[string]string{}
	for _, entry := range n.Entries() {
		switch {
		case len(all) == maxColleagues:
			entry.Key.Fail(fmt.Sprintf("there are more colleagues than the limit of %d", maxColleagues), "")
			return all
		case !accountPattern().MatchString(entry.Name):
			entry.Key.Fail("this cannot be the name of an account", `start it with a letter, and use up to 32 letters, digits, "_" and "-"`)
		case slices.Contains(systemAccounts, entry.Name):
			entry.Key.Fail(fmt.Sprintf("machines keep the name %q for themselves", entry.Name), "use the person's own")
		case entry.Value.Require("give the line that is in their .pub file"):
			all = append(all, Colleague{entry.Name, readKeys(entry, owners)})
		}
	}
	return all
}

func readKeys(entry yamlfile.Entry, owners map[string]string) []string {
	var keys []string
	for _, item := range entry.Value.Items() {
		text, ok := item.Verbatim()
		if ok && strings.TrimSpace(text) == "" {
			item.Fail("the key is empty", "give the line that is in their .pub file")
		}
		for line := range strings.Lines(text) {
			if strings.TrimSpace(line) == "" {
				continue
			}
			key, problem, remedy := publicKey(line)
			if other := owners[key]; other != "" && other != entry.Name {
				problem, remedy = "this is also the key of "+other, "give each their own, or removing one would not shut them out"
			}
			if problem != "" {
				item.Fail(problem, remedy)
				break
			}
			if owners[key] == "" {
				keys, owners[key] = append(keys, key), entry.Name
			}
		}
	}
	return keys
}

func publicKey(line string) (text, problem, remedy string) {
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	switch {
	case strings.Contains(line, "PRIVATE KEY") || strings.Contains(line, "PuTTY-User-Key-File"):
		return "", "this is a private key", "give the public one, from the .pub file; this one is no longer secret"
	case strings.Contains(line, "BEGIN SSH2 PUBLIC KEY"):
		return "", "this key is not in OpenSSH's format", `convert it with "ssh-keygen -i -f FILE"`
	case err != nil:
		return "", "this is not a public SSH key", `give the whole line of the .pub file, which starts like "ssh-ed25519 AAAA"`
	case len(options) > 0:
		return "", "a key cannot have options", "remove what comes before its type"
	case key.Type() == "ssh-dss" || strings.Contains(key.Type(), "-cert-") || weak(key):
		return "", "machines do not take this kind of key", `make one with "ssh-keygen -t ed25519"`
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), "", ""
}

func weak(key ssh.PublicKey) bool {
	if plain, ok := key.(ssh.CryptoPublicKey); ok {
		modulus, isRSA := plain.CryptoPublicKey().(*rsa.PublicKey)
		return isRSA && modulus.N.BitLen() < leastRSABits
	}
	return false
}

func writeColleagues(out *bytes.Buffer, all []Colleague) {
	if len(all) > 0 {
		out.WriteString("colleagues:\n")
	}
	for _, person := range all {
		fmt.Fprintf(out, "  %s: [%s]\n", yamlfile.Quote(person.Name), join(person.Keys, yamlfile.Quote))
	}
}
