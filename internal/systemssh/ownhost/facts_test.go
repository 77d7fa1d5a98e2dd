package ownhost

import (
	"strings"
	"testing"
)

const usualAnswers = `Welcome to web1.
lipari-host: user=admin
lipari-host: system=debian-12
lipari-host: architecture=arm64
lipari-host: init=systemd
lipari-host: cores=4
lipari-host: memory=4009120
lipari-host: disk= 21500000
lipari-host: addresses=127.0.0.1 fe80::1%eth0 10.0.0.7 10.0.0.8
`

func factsWith(edits ...string) Facts {
	return factsOf(readAnswers(strings.NewReplacer(edits...).Replace(usualAnswers)))
}

func TestFiguresHoldStillWhileAHostDrifts(t *testing.T) {
	for _, f := range []Facts{factsWith(), factsWith("4009120", "4007004", "21500000", "21400000")} {
		if f.Usable() != nil || f.Cores != 4 || f.Memory != 3904<<20 || f.Disk != 20<<30 || f.Address != "10.0.0.7" {
			t.Errorf("got %+v: %v", f, f.Usable())
		}
	}
}

func TestAnUnusableHostSaysWhy(t *testing.T) {
	for want, edit := range map[string][2]string{
		"armhf":       {"arm64", "armhf"},
		"systemd":     {"init=systemd", "init="},
		"nproc":       {"cores=4", "cores=many"},
		"!requiretty": {"Welcome", "lipari-host: sudo=sudo: sorry, you must have a tty to run sudo\n"},
	} {
		if err := factsWith(edit[:]...).Usable(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want a word of %s", err, want)
		}
	}
}
