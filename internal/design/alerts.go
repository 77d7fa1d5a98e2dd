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
	n.Fields(alertKeys...)
	if n.Kind() != yamlfile.Map {
		return
	}
	at := map[string]yamlfile.Node{}
	for _, entry := range n.Entries() {
		switch at[entry.Name] = entry.Key; {
		case !slices.Contains(alertKeys, entry.Name):
		case entry.Value.Given():
			d.Alerts = append(d.Alerts, readSettings([]yamlfile.Entry{entry})...)
		default:
			d.Alerts = append(d.Alerts, Setting{Name: entry.Name, Asked: true, At: entry.Key.At, ValueAt: entry.Key.At})
		}
	}
	for _, key := range alertKeys[2:] {
		if at[key].Written() && !at["mail"].Written() {
			at[key].Fail(fmt.Sprintf("%q is for mail, and no one is to get any", key), `list the addresses under "mail"`)
			break
		}
	}
	for key, needs := range map[string]string{"mail": "smtp_host", "smtp_user": "smtp_password", "smtp_password": "smtp_user"} {
		if at[key].Written() && !at[needs].Written() {
			at[key].Fail(fmt.Sprintf("%q needs %q", key, needs), "add it under alerts")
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
		if s.Asked {
			fmt.Fprintf(out, "  %s:\n", s.Name)
		} else {
			fmt.Fprintf(out, "  %s: %s\n", s.Name, formatValue(s))
		}
	}
}
