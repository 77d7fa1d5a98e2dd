package sshlink

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/programs"
)

// Hardened systems forbid running programs from /tmp and /var.
const programFolder = "/usr/local/libexec/lipari-agent"

//go:embed install.sh
var installScript string

// The lines by which install.sh and the agent say how far they have come.
const (
	markRoot  = "lipari-agent: root"
	markSend  = "lipari-agent: send"
	markReady = "lipari-agent: ready"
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
	folder, options := programFolder, ""
	if host.Folder != "" {
		folder, options = path.Join(host.Folder, "programs"), "--state "+quote(path.Join(host.Folder, "state"))
	}
	return fmt.Sprintf("set -- %s %s %d %s\n%s", quote(folder), p.hash, p.size, options, installScript)
}

// startAgent needs a single session, since each costs a login shell and a sudo.
func startAgent(conn *connection, host Host, program agentProgram, waiting func(string)) (*agentSession, error) {
	session, err := openSession(conn, host.asRoot(program.script(host)))
	if err != nil {
		return nil, transientError{conn.explain(err)}
	}
	for root := false; ; {
		line, err := session.readLine()
		// The user's shell may print anything before our first line.
		switch {
		case err != nil:
			return nil, explainEnd(session, host, root)
		case strings.HasSuffix(line, markRoot):
			root = true
		case line == markSend:
			waiting("installing the agent")
			if _, err := program.WriteTo(session); err != nil {
				return nil, explainEnd(session, host, root)
			}
		case line == markReady:
			return session, nil
		}
	}
}

func explainEnd(session *agentSession, host Host, root bool) error {
	_ = session.stdin.Close() // The script may still be waiting for the rest of the agent.
	err := session.wait()
	if exit, ok := errors.AsType[*ssh.ExitError](err); (!ok && err != nil) || (ok && exit.Signal() != "") {
		return transientError{session.conn.explain(err)}
	}
	output := session.stderr.String()
	if output == "" {
		output = "the command ended without a word"
	}
	if !root && host.User != "root" {
		return &SudoError{User: host.User, Output: output}
	}
	return fmt.Errorf("cannot start the agent for linux/%s on the machine: %s", host.Architecture, output)
}
