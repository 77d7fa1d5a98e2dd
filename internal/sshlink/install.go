package sshlink

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/systemssh"
)

//go:embed install.sh
var installScript string

// The lines by which install.sh and the agent say how far they have come.
const (
	markRoot        = "lipari-agent: root"
	markCloudInit   = "lipari-agent: cloud-init runs"
	markCloudResult = "lipari-agent: cloud-init ended "
	markSend        = "lipari-agent: send"
	markReady       = "lipari-agent: ready"
)

// An agentProgram is the agent's executable on this side.
type agentProgram struct {
	path, hash string
	size       int64
}

func loadAgent(architecture string) (agentProgram, error) {
	found, err := programs.Find(programs.Agent, architecture)
	if err != nil {
		return agentProgram{}, err
	}
	program, hash := agentProgram{path: found}, sha256.New()
	if program.size, err = program.WriteTo(hash); err != nil {
		return agentProgram{}, fmt.Errorf("cannot read the agent: %w", err)
	}
	program.hash = hex.EncodeToString(hash.Sum(nil))
	return program, nil
}

func (p agentProgram) WriteTo(w io.Writer) (int64, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(w, file)
}

func (p agentProgram) script(host Host) string {
	folder, options := programs.AgentFolder, ""
	if host.Folder != "" {
		folder, options = path.Join(host.Folder, "programs"), "--state "+systemssh.Quote(path.Join(host.Folder, "state"))
	}
	return fmt.Sprintf("set -- %s %s %d %s\n%s", systemssh.Quote(folder), p.hash, p.size, options, installScript)
}

// startAgent needs a single session, since each costs a login shell and a sudo.
func startAgent(conn *connection, host Host, program agentProgram, waiting func(string)) (*agentSession, error) {
	session, err := openSession(conn, host.asRoot(program.script(host)))
	if err != nil {
		return nil, transientError{conn.explain(err)}
	}
	return session, program.install(session, host, waiting)
}

// An installer is install.sh, running on a machine.
type installer interface {
	io.Writer
	lines() *bufio.Reader
	// end returns what the script said on standard error, or else why its connection failed.
	end() (string, error)
}

// install follows the script until the agent is ready.
func (p agentProgram) install(script installer, host Host, waiting func(string)) error {
	var root, awaited bool
	for {
		piece, _, err := script.lines().ReadLine()
		// The user's shell may print anything before our first line.
		switch line := string(piece); {
		case err != nil:
			return explainEnd(script, host, root)
		case strings.HasSuffix(line, markRoot):
			root = true
		case line == markCloudInit && !awaited:
			awaited = true
			waiting("waiting for cloud-init to finish")
		case strings.HasPrefix(line, markCloudResult):
			if failures := cloudInitErrors(strings.TrimPrefix(line, markCloudResult)); failures != "" {
				waiting("going on, although cloud-init reported errors (see /var/log/cloud-init-output.log on the machine): " + failures)
			}
		case line == markSend:
			waiting("installing the agent")
			if _, err := p.WriteTo(script); err != nil {
				return explainEnd(script, host, root)
			}
		case line == markReady:
			return nil
		}
	}
}

// cloudInitErrors reads cloud-init's result.json.
func cloudInitErrors(text string) string {
	var result struct{ V1 struct{ Errors []string } }
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		return "its result cannot be read"
	}
	return systemssh.OneLine(strings.Join(result.V1.Errors, "; "))
}

func explainEnd(script installer, host Host, root bool) error {
	output, err := script.end()
	if err != nil {
		return err
	}
	if output == "" {
		output = "the command ended without a word"
	}
	if !root && host.User != "root" {
		return &SudoError{User: host.User, Output: output}
	}
	return fmt.Errorf("cannot start the agent for linux/%s on the machine: %s", host.Architecture, output)
}
