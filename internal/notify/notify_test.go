package notify

import (
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/notify/notifytest"
	"github.com/lipari-deploy/lipari/internal/report"
)

func TestMailArrivesOrSaysWhyNot(t *testing.T) {
	relay := notifytest.Start(t, "007 $no")
	settings := map[string]string{"mail": "a@example.com; b@example.com", "smtp_host": "127.0.0.1", "smtp_port": relay.Port, "smtp_user": "u"}
	send := func(password string) error {
		settings["smtp_password"] = password
		channels, err := Channels(func(name string) string { return settings[name] })
		if err != nil {
			return err
		}
		return channels["mail"].Send(t.Context(), report.Alert{Text: "blog is unhealthy"})
	}
	if err := send("007 $no"); err != nil || <-relay.Subjects != "blog is unhealthy" {
		t.Errorf("with the password: %v", err)
	}
	if err := send("guessed"); err == nil || !strings.Contains(err.Error(), "Authentication failed") || strings.Contains(err.Error(), "guessed") {
		t.Errorf("with another: %v", err)
	}
	for name, value := range map[string]string{"webhook": "example.com/hook", "mail": "nobody"} {
		if _, err := Channels(func(asked string) string { return map[string]string{name: value}[asked] }); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s: %s gives %v", name, value, err)
		}
	}
}
