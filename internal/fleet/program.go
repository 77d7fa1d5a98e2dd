package fleet

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"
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
