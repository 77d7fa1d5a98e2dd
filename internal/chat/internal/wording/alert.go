package wording

import (
	"cmp"

	"github.com/lipari-deploy/lipari/internal/report"
)

// Alert tells of a change in a deployment's health. A room is not shown what the checks printed.
func Alert(alert report.Alert, private bool) string {
	p := page{labelled(alert.Text, alert.Simulated) + "."}
	if private {
		p.list("", first(5, alert.Problems))
	}
	if alert.Outlook != "" {
		p.add("%s", alert.Outlook)
	}
	if private && (alert.Kind == report.GaveUp || alert.Kind == report.Unhealthy && alert.Outlook == "") {
		p.add("Say \"repair %s\" to see what would mend it.", alert.Deployment)
	}
	return p.String()
}

// OpenAlerts says which deployments are in trouble, and since when.
func OpenAlerts(alerts []report.Alert) string {
	var p page
	for _, alert := range alerts {
		p.add("%s: %s", alert.Time.UTC().Format("2 Jan 15:04 MST"), Alert(alert, false))
	}
	return cmp.Or(p.String(), "There is no open alert.")
}
