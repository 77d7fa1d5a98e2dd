package design

import (
	"fmt"
	"strings"
	"testing"
)

func TestVolumeResourcesAndProtectionSurviveBeingWritten(t *testing.T) {
	text := "protect: yes\nservices:\n  db: {Volume: 20 gb, resources: {memory: 1.5G, cpu: 0.25, disk: 3000000}}\n"
	for range 2 {
		d, err := Parse("site.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(d.Protect, d.Services[0].Volume.GiB)
		for _, r := range d.Services[0].Resources {
			got += fmt.Sprint(" ", r.Name, " ", r.Amount)
		}
		if want := "true 20 cpu 250 memory 1610612736 disk 3000000"; got != want {
			t.Fatalf("read %q, want %q, from:\n%s", got, want, text)
		}
		text = string(d.Marshal())
	}
}

func TestBadVolumesAndResourcesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"volume: 20":              "3:13: \"volume\" has no unit; add one, as in 20GiB",
		"volume: 500MiB":          "from 1 to 16000 GiB",
		"volume: 0":               "from 1 to 16000 GiB",
		"volume: 1.5GiB":          "whole number of GiB; write 2GiB",
		"volume: 99TiB":           "from 1 to 16000 GiB",
		"volume:":                 "write a size such as 20GiB",
		"volume: true":            "3:13:",
		"volume: {size: 20GiB}":   "3:13:",
		"resources: {memory: 2}":  "has no unit",
		"resources: {cpu: 0}":     "cpu must be from 0.001",
		"resources: {memori: 1G}": `"memory"`,
		"resources: 2GiB":         "3:16:",
	} {
		_, err := Parse("site.yaml", []byte("services:\n  db:\n    "+line+"\n"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one error with %q", line, err, want)
		}
	}
}
