// Package notify sends alerts out by mail and to webhooks.
package notify

import (
	"context"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// patience bounds one attempt to send.
const patience = 20 * time.Second

// A Channel delivers alerts to one place. Its errors hold no secret.
type Channel interface {
	Send(ctx context.Context, alert report.Alert) error
}

// A BadSetting is one that no channel can work with.
type BadSetting struct {
	Name, Problem string
}

func (e *BadSetting) Error() string { return e.Name + " " + e.Problem }

// Channels returns, by name, those that the settings describe. A setting that is not given is "".
func Channels(setting func(name string) string) (map[string]Channel, error) {
	channels := map[string]Channel{}
	var err error
	if address := setting("webhook"); address != "" {
		channels["webhook"], err = newWebhook(address)
	}
	if err == nil && setting("mail") != "" {
		channels["mail"], err = newMailer(setting)
	}
	return channels, err
}

func headline(alert report.Alert) string {
	if alert.Simulated {
		return alert.Text + " (simulated)"
	}
	return alert.Text
}

func prose(alert report.Alert) string {
	lines := []string{headline(alert) + "."}
	for _, problem := range alert.Problems {
		lines = append(lines, "- "+problem)
	}
	return strings.TrimSpace(strings.Join(append(lines, alert.Outlook), "\n"))
}
