package fleet

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"
)

// largestSetup leaves room in a cloud's user data, which holds 16 KB at least.
const largestSetup = 12000

//go:embed setup.sh.tmpl
var setupText string

var setupTemplate = template.Must(template.New("setup").Parse(setupText))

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
