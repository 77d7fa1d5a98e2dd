package test

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var identityPath = regexp.MustCompile(`/(machine-id|etc/hostname|ssh_host_.*|authorized_keys|.*snakeoil\.(key|pem)|random-seed|.*\.journal|` +
	`var/lib/lipari-agent/.*|etc/varnish/secret|var/lib/mysql/.*|config-default\.php)$`)

// clonesNoIdentity looks through the layers under the farm for what must belong to one machine.
func (f farm) clonesNoIdentity(t *testing.T) {
	records, _ := filepath.Glob(filepath.Join(f.home, "local/*/machines/*.json"))
	layers, owned := map[string]bool{}, []string{string(adminCanary), string(databaseCanary), "-----BEGIN OPENSSH PRIVATE KEY"}
	for _, path := range records {
		var record struct {
			Name, HostKey string
			Layers        []string
		}
		encoded, err := os.ReadFile(path)
		must(t, err)
		must(t, json.Unmarshal(encoded, &record))
		if len(record.Layers) == 0 {
			t.Errorf("%s stands on no layer", record.Name)
		}
		for _, id := range record.Layers {
			layers[id] = true
		}
		owned = append(owned, strings.Fields(record.HostKey)[1], strings.TrimSpace(f.ssh(t, record.Name, "cat /etc/machine-id")))
	}
	if len(layers) == 0 || len(layers) >= len(records) {
		t.Fatalf("%d machines stand on %d layers", len(records), len(layers))
	}
	userCache, _ := os.UserCacheDir()
	cache := cmp.Or(os.Getenv("LIPARI_CACHE"), filepath.Join(userCache, "lipari"))
	for id := range layers {
		root := filepath.Join(cache, "local/layers", id, "closed/files")
		must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if path == root+"/usr" || path == root+"/var/lib/apt" || path == root+"/var/cache/apt" {
				return fs.SkipDir // as Debian ships them
			}
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			content, err := os.ReadFile(path)
			if len(content) > 0 && identityPath.MatchString(path) {
				t.Errorf("a layer has %s", path)
			}
			for _, text := range owned {
				if strings.Contains(string(content), text) {
					t.Errorf("%s holds %q", path, text)
				}
			}
			return err
		}))
	}
}
