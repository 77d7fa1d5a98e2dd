package mirror

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheSettingComesFirst(t *testing.T) {
	for setting, want := range map[string]Mirror{
		"http://a.test/debian/":                       {"http://a.test/debian", "http://a.test/debian-security"},
		"https://a.test:8443/d  http://b.test/fixes/": {"https://a.test:8443/d", "http://b.test/fixes"},
		"http://a.test:8080/":                         {"http://a.test:8080", "http://a.test:8080/debian-security"},
	} {
		if got, err := Choose(t.Context(), setting, ""); got != want {
			t.Errorf("%q gave %v, %v; want %v", setting, got, err, want)
		}
	}
}

func TestASettingThatIsNoMirrorIsRefused(t *testing.T) {
	for _, setting := range []string{
		"a.test/debian", "file:///etc", "http://", "http://a.test/?x", "deb http://a.test/debian stable main", "http://a.test b",
	} {
		if got, err := Parse(setting); err == nil {
			t.Errorf("%q gave %v", setting, got)
		}
	}
}

func TestOnlyDebiansOwnSourcesAreTakenFromTheHost(t *testing.T) {
	list := filepath.Join(t.TempDir(), "debian.list")
	if err := os.WriteFile(list, []byte("# nearest\nhttps://near.test/debian\tpriority:1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		targets string
		want    Mirror
	}{
		"third parties first": {
			"Vendor|Debian|http://vendor.test/\nDebian Backports|Debian Backports|http://b.test/\n" +
				"Debian|Debian-Security|http://s.test/fixes/\nDebian|Debian|http://m.test/debian/\nDebian|Debian|http://later.test/\n",
			Mirror{"http://m.test/debian", "http://s.test/fixes"},
		},
		"a CD first": {
			"Debian|Debian|cdrom://[Debian 12]/\nDebian|Debian|http://m.test/debian/\n",
			Mirror{"http://m.test/debian", "http://m.test/debian-security"},
		},
		"a list of mirrors": {
			"Debian|Debian|mirror+file:" + list + "/\n",
			Mirror{"https://near.test/debian", "https://near.test/debian-security"},
		},
		"Ubuntu":   {targets: "Ubuntu|Ubuntu|http://u.test/ubuntu/\n"},
		"no lists": {},
	} {
		if got, found := fromSources(asAptPrints(t, test.targets)); got != test.want || found != (test.want != Mirror{}) {
			t.Errorf("%s: got %v, %t; want %v", name, got, found, test.want)
		}
	}
}

// asAptPrints turns lines of ORIGIN|LABEL|URI into apt's list of what it would fetch, and its folder of lists.
func asAptPrints(t *testing.T, targets string) (sources, lists string) {
	lists = t.TempDir()
	for i, line := range slices.Collect(strings.Lines(targets)) {
		f := strings.Split(strings.TrimSpace(line), "|")
		sources += fmt.Sprintf("'%sdists/stable/InRelease' %d_InRelease 0 \n'%[1]sdists/stable/main/Packages.xz' %[2]d_Packages 0 \n", f[2], i)
		name := fmt.Sprint(i, []string{"_InRelease", "_Release"}[i%2])
		if err := os.WriteFile(filepath.Join(lists, name), []byte("Origin: "+f[0]+"\nLabel: "+f[1]+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return sources, lists
}

func TestTheToolTellsItsDefault(t *testing.T) {
	if _, err := exec.LookPath("mmdebstrap"); err != nil || testing.Short() || os.Geteuid() != 0 {
		t.Skip("needs root and mmdebstrap")
	}
	scratch := t.TempDir()
	got, err := toolDefault(t.Context(), scratch)
	if !isWeb(got.Main) || !isWeb(got.Security) || got.Main == got.Security {
		t.Errorf("got %v, %v", got, err)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
