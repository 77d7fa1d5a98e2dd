package design

import (
	"bytes"
	"strings"
	"testing"
)

func withBackups(body string) (*Design, error) {
	return Parse("site.yaml", []byte("services: [wordpress]\nbackups: "+body+"\n"))
}

func TestBackupsAreReadAsPeopleWriteThem(t *testing.T) {
	for body, want := range map[string]string{
		"{to: 'S3://safe/a/b/'}":                                     "to: s3://safe/a/b every: 1d",
		"{to: s3://safe, every: 6 Hours, keep: 14}":                  "to: s3://safe every: 6h keep: {last: 14}",
		"{to: s3://safe, every: weekly, at: 4:30, keep: 6 months}":   "to: s3://safe every: 7d at: 04:30 keep: {within: 186d}",
		"{to: s3://safe, every: 90 mins, keep: {daily: 7, last: 0}}": "to: s3://safe every: 90min keep: {daily: 7}",
		"{to: s3://safe, endpoint: s3.example.org/, region: EU-1}":   "to: s3://safe endpoint: https://s3.example.org region: eu-1 every: 1d",
		"{to: sftp://me@vault:23//srv/b, key: {file: k}}":            "to: sftp://me@vault:23/srv/b every: 1d key: {file: k}",
		"{to: 'sftp://me@[fd00::1]/~/b', password: {env: P}}":        "to: sftp://me@[fd00::1]/~/b every: 1d password: {env: P}",
	} {
		d, err := withBackups(body)
		if err != nil {
			t.Errorf("%s: %v", body, err)
			continue
		}
		_, written, _ := strings.Cut(string(d.Marshal()), "backups:")
		if got := strings.Join(strings.Fields(strings.NewReplacer("'", "", `"`, "").Replace(written)), " "); got != want {
			t.Errorf("%s is written as %q, want %q", body, got, want)
		}
		if again, err := Parse("site.yaml", d.Marshal()); err != nil || !bytes.Equal(again.Marshal(), d.Marshal()) {
			t.Errorf("%s does not read back: %v", body, err)
		}
	}
}

func TestEachSlipInBackupsGetsOneMessageWithNoSecret(t *testing.T) {
	for body, want := range map[string]string{
		"":                                      "say where they go",
		"s3://safe":                             "write {to: DESTINATION}",
		"{every: 1d}":                           "s3://BUCKET/PREFIX",
		"{to: /mnt/safe}":                       "not a destination",
		"{to: 'sftp://me:hunter2@vault/b'}":     "cannot hold credentials",
		"{to: sftp://vault/b}":                  "name of a user",
		"{to: sftp://me@vault}":                 "needs a folder",
		"{to: 'sftp://me@-oProxy/b'}":           "not a host",
		"{to: 'sftp://me@vault:70000/b'}":       "not a host",
		"{to: 's3://host:9000/safe'}":           `as "endpoint"`,
		"{to: 's3://safe/a%0Ab'}":               "not a plain one",
		"{to: s3://safe, every: 30s}":           "from 1 minute",
		"{to: s3://safe, every: 6}":             "from 1 minute",
		"{to: s3://safe, at: 25:00}":            "time of day",
		"{to: s3://safe, keep: 6m}":             "6 months",
		"{to: s3://safe, keep: 0}":              "1",
		"{to: s3://safe, keep: {daily: 0}}":     "keep no backup",
		"{to: s3://safe, keep: {days: 7}}":      "daily",
		"{to: s3://safe, password: hunter2}":    "{env: NAME}",
		"{to: s3://safe, host_key: x}":          "only for an SSH host",
		"{to: s3://safe, endpoint: x.org/safe}": `goes in "to"`,
	} {
		_, err := withBackups(body)
		if err == nil || !strings.HasPrefix(err.Error(), "site.yaml:2:") || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: the error is %v, want one with %q", body, err, want)
		}
	}
}
