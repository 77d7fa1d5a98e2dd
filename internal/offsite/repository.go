package offsite

import (
	"cmp"
	"crypto/x509"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
)

// A Repository is a destination, with all that opens it.
type Repository struct {
	// To is as in the design.
	To       string `json:"to"`
	Password string `json:"password"`

	Endpoint  string `json:"endpoint,omitempty"`
	Region    string `json:"region,omitempty"`
	AccessKey string `json:"access_key,omitempty"`
	SecretKey string `json:"secret_key,omitempty"`
	CA        string `json:"ca,omitempty"`

	Key      string `json:"key,omitempty"`
	HostKeys string `json:"host_keys,omitempty"`
}

// Packages lists what a machine needs in order to reach it.
func (r Repository) Packages() []string {
	if r.Key != "" {
		return []string{"restic", "openssh-client"}
	}
	return []string{"restic", "ca-certificates"}
}

// Secrets lists what must never be shown.
func (r Repository) Secrets() []string {
	var secrets []string
	for _, secret := range []string{r.Password, r.SecretKey, r.Key} {
		if secret != "" {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// Location is the repository as restic spells it.
func (r Repository) Location() string {
	scheme, rest, _ := strings.Cut(r.To, "://")
	switch scheme {
	case "s3":
		amazon := "https://s3.amazonaws.com"
		if r.Region != "" {
			amazon = "https://s3." + r.Region + ".amazonaws.com"
		}
		return "s3:" + cmp.Or(r.Endpoint, amazon) + "/" + rest
	case "sftp":
		host, path, _ := strings.Cut(rest, "/")
		if inHome, found := strings.CutPrefix(path, "~/"); found {
			return "sftp://" + host + "/" + inHome
		}
		return "sftp://" + host + "//" + path
	}
	return r.To
}

// hostAlias is the name under which the pinned keys are known, whatever the host's address and port.
const hostAlias = "backup-host"

// sshLog takes what ssh says, which restic loses when ssh ends at once.
const sshLog = "ssh.log"

// access returns restic's options and environment, and writes the files that they name into a private folder.
func (r Repository) access(folder string) (options, env []string, err error) {
	write := func(name, content string) string {
		path := filepath.Join(folder, name)
		err = errors.Join(err, os.WriteFile(path, []byte(content+"\n"), 0o600))
		return path
	}
	env = []string{"RESTIC_REPOSITORY=" + r.Location(), "RESTIC_PASSWORD=" + r.Password, "AWS_EC2_METADATA_DISABLED=true"}
	if r.AccessKey != "" {
		env = append(env, "AWS_ACCESS_KEY_ID="+r.AccessKey, "AWS_SECRET_ACCESS_KEY="+r.SecretKey, "AWS_DEFAULT_REGION="+r.Region)
	}
	if r.CA != "" {
		options = append(options, "--cacert", write("ca.pem", r.CA))
	}
	if r.Key == "" {
		return options, env, err
	}
	u, unreadable := url.Parse(r.To)
	if unreadable != nil {
		return nil, nil, unreadable
	}
	config := write("ssh_config", strings.Join([]string{
		"HostName " + u.Hostname(), "Port " + cmp.Or(u.Port(), "22"), "User " + u.User.Username(),
		"IdentityFile " + write("key", r.Key), "IdentitiesOnly yes", "BatchMode yes",
		"UserKnownHostsFile " + write("known_hosts", hostAlias+" "+strings.ReplaceAll(r.HostKeys, "\n", "\n"+hostAlias+" ")),
		"GlobalKnownHostsFile /dev/null", "HostKeyAlias " + hostAlias, "StrictHostKeyChecking yes", "UpdateHostKeys no",
		"ConnectTimeout 30", "ServerAliveInterval 30", "ServerAliveCountMax 6", "LogLevel ERROR",
	}, "\n"))
	return append(options, "--option", "sftp.command=ssh -F "+config+" -E "+filepath.Join(folder, sshLog)+" "+hostAlias+" -s sftp"), env, err
}

// TidyPrivateKey checks a private SSH key. Like the other two, it returns the text to keep, or an
// error that reads "must …" and quotes nothing.
func TidyPrivateKey(text string) (string, error) {
	text = strings.TrimSpace(text)
	_, err := ssh.ParseRawPrivateKey([]byte(text))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return "", errors.New("must have no passphrase, since the machines use it unattended")
	}
	if err != nil {
		return "", errors.New("must be a private SSH key, as ssh-keygen writes it, and not the .pub file")
	}
	return text, nil
}

// TidyHostKeys takes lines of a .pub file, of known_hosts or of ssh-keyscan.
func TidyHostKeys(text string) (string, error) {
	wrong := errors.New(`must be a public key such as "ssh-ed25519 AAAA…", from /etc/ssh/ssh_host_ed25519_key.pub on that host; a fingerprint is not enough`)
	var keys []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil {
			return "", wrong
		}
		keys = append(keys, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))))
	}
	if len(keys) == 0 {
		return "", wrong
	}
	return strings.Join(keys, "\n"), nil
}

// TidyCertificates checks those of an authority.
func TidyCertificates(text string) (string, error) {
	if !x509.NewCertPool().AppendCertsFromPEM([]byte(text)) || strings.Contains(text, "PRIVATE KEY") {
		return "", errors.New("must hold certificates in PEM, and no key")
	}
	return strings.TrimSpace(text), nil
}
