package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const (
	settingsFile   = "agents.yaml"
	variablePrefix = "LIPARI_AGENTS_"
	clientPort     = "5222"
)

var settingNames = []string{"jid", "password", "password_file", "server", "machine_server", "ca_file", "programs_url"}

// settings describe the user's own server.
type settings struct {
	account                                    xmpp.JID
	password                                   secret.Text
	server, machineServer, caFile, programsURL string
}

// readSettings returns nil if the bundled server is to be used.
func readSettings(home string) (*settings, error) {
	given, err := gatherSettings(home)
	if err != nil || len(given) == 0 {
		return nil, err
	}
	s, err := parseSettings(given)
	if err != nil {
		return nil, fmt.Errorf("cannot use your XMPP server: %w; correct %s, or the variables %s*", err, filepath.Join(home, settingsFile), variablePrefix)
	}
	return s, nil
}

// gatherSettings lets the environment override the file.
func gatherSettings(home string) (map[string]string, error) {
	given := map[string]string{}
	if _, err := os.Lstat(filepath.Join(home, settingsFile)); !errors.Is(err, fs.ErrNotExist) {
		if err := readSettingsFile(home, given); err != nil {
			return nil, err
		}
	}
	// A password outranks a password file, but only among the settings of one source.
	if os.Getenv(variablePrefix+"PASSWORD_FILE") != "" {
		delete(given, "password")
	}
	for _, name := range settingNames {
		if value := os.Getenv(variablePrefix + strings.ToUpper(name)); value != "" {
			given[name] = value
		}
	}
	return given, nil
}

func readSettingsFile(home string, given map[string]string) error {
	path, limits := filepath.Join(home, settingsFile), yamlfile.Limits{Bytes: 64 << 10, Depth: 8, Values: 1000}
	data, err := yamlfile.ReadFile(path, limits.Bytes)
	if err != nil {
		return err
	}
	file, err := yamlfile.Parse(path, data, limits)
	if err != nil {
		return err
	}
	fields := file.Root().Fields(settingNames...)
	for _, name := range settingNames {
		node := fields.Get(name)
		if !node.Given() {
			continue
		}
		given[name] = node.Text()
		if strings.HasSuffix(name, "_file") && !filepath.IsAbs(given[name]) {
			given[name] = filepath.Join(home, given[name])
		}
	}
	if len(file.Problems) > 0 {
		return file.Problems
	}
	return nil
}

func parseSettings(given map[string]string) (*settings, error) {
	account, err := xmpp.ParseJID(given["jid"])
	if err != nil || account.Local() == "" {
		return nil, errors.New("jid must be an account, such as lipari@example.org")
	}
	if source, err := url.Parse(given["programs_url"]); err != nil || source.Host == "" || source.User != nil ||
		(source.Scheme != "http" && source.Scheme != "https") {
		return nil, errors.New("programs_url must be an http or https URL, with no password, of a folder that holds lipari-agent-linux-ARCH")
	}
	password := given["password"]
	if path := given["password_file"]; password == "" && path != "" {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		password = strings.TrimRight(string(data), "\r\n")
	}
	if password == "" {
		return nil, errors.New("password or password_file is needed")
	}
	s := &settings{account: account.Bare(), password: secret.New(password), caFile: given["ca_file"], programsURL: given["programs_url"]}
	var serverErr error
	s.server, serverErr = withPort(given["server"])
	s.machineServer, err = withPort(given["machine_server"])
	return s, cmp.Or(serverErr, err)
}

func withPort(address string) (string, error) {
	if address == "" {
		return "", nil
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), clientPort
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.ContainsAny(host, "/@ ") {
		return "", fmt.Errorf("%.80q is not HOST or HOST:PORT", address)
	}
	return net.JoinHostPort(host, port), nil
}
