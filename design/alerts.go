package design

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// AlertsName stands where a service's name would, in the names of the values under "alerts".
const AlertsName = "alerts"

var alertKeys = []string{"webhook", "mail", "from", "smtp_host", "smtp_port", "smtp_user", "smtp_password"}

func readAlerts(n yamlfile.Node, d *Design, problems *diag.List) {
	fields := n.Fields(alertKeys...)
	if n.Kind() != yamlfile.Map {
		return
	}
	d.Alerts = readSettings(slices.DeleteFunc(n.Entries(), func(e yamlfile.Entry) bool { return !slices.Contains(alertKeys, e.Name) }))
	for _, key := range alertKeys[2:] {
		if fields.Get(key).Given() && !fields.Get("mail").Given() {
			fields.Get(key).Fail(fmt.Sprintf("%q is for mail, and no one is to get any", key), `list the addresses under "mail"`)
			break
		}
	}
	for key, needs := range map[string]string{"mail": "smtp_host", "smtp_user": "smtp_password", "smtp_password": "smtp_user"} {
		if fields.Get(key).Given() && !fields.Get(needs).Given() {
			fields.Get(key).Fail(fmt.Sprintf("%q needs %q", key, needs), "add it under alerts")
		}
	}
	if s := d.Service(AlertsName); s != nil {
		problems.Add(s.At, "a design that has alerts cannot have a service of that name", "choose another")
	}
}

func writeAlerts(out *bytes.Buffer, settings []Setting) {
	if len(settings) > 0 {
		out.WriteString(AlertsName + ":\n")
	}
	for _, s := range settings {
		fmt.Fprintf(out, "  %s: %s\n", s.Name, formatValue(s))
	}
}
