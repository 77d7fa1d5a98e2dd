package fleet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/lipari-deploy/lipari/agent"
)

// Where the agent lives on a machine.
const (
	programFolder = "/usr/local/lib/lipari"
	programPath   = programFolder + "/lipari-agent"
	unit          = "lipari-agent.service"
)

// largestSetup leaves room in a cloud's user data, which holds 16 KB at least.
const largestSetup = 12000

//go:embed setup.sh.tmpl
var setupText string

var setupTemplate = template.Must(template.New("setup").Parse(setupText))

// A Program is the agent, built for one architecture.
type Program struct {
	Architecture string
	Content      []byte
}

func (p Program) hash() string {
	sum := sha256.Sum256(p.Content)
	return hex.EncodeToString(sum[:])
}

// Setup returns the first-boot script of the invited machine. Its only secret is the one-time token.
func (i Invitation) Setup() (string, error) {
	enrolment, err := json.Marshal(i.Enrolment)
	if err != nil {
		return "", err
	}
	var script strings.Builder
	err = setupTemplate.Execute(&script, struct{ Folder, Program, Unit, Enrolment, URL, Hash string }{
		programFolder, programPath, unit, base64.StdEncoding.EncodeToString(enrolment), "'" + strings.ReplaceAll(i.URL, "'", "%27") + "'", i.Hash,
	})
	if err == nil && script.Len() > largestSetup {
		err = fmt.Errorf("the first-boot script has %d bytes, over the limit of %d; keep only your server's authority in ca_file", script.Len(), largestSetup)
	}
	return script.String(), err
}

// Upgrade replaces the program of a link's agent, and returns once the old one has gone. Tasks that
// are running finish first.
func (l *Link) Upgrade(ctx context.Context, p Program) error {
	client := agent.NewClient(l)
	blob, err := client.Upload(ctx, p.Content)
	if err != nil {
		return err
	}
	// The restart is asked for outright, in case an earlier attempt got as far as the file.
	result, err := client.Run(ctx, agent.Task{Key: "upgrade-" + rand.Text(), Timeout: 5 * time.Minute, Actions: []agent.Action{
		{File: &agent.File{Path: programPath, Blob: blob, Permissions: agent.Permissions{Mode: 0o700}}},
		{Run: &agent.Script{Name: "restart the agent", Text: "systemctl restart " + unit}},
	}}, nil)
	if err == nil && result.Error != "" {
		return errors.New(result.Error)
	}
	return ctx.Err() // Any other error is the restart itself, which cuts the link.
}
