//go:build linux

package hosts

import (
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// look lists a host's packages, the ports that it listens on, its enabled units, and whatever is named
// for Lipari.
const look = `dpkg-query --show --showformat='${Package} ${db:Status-Abbrev}\n'
ss -Hltn | awk '{print $4}'
systemctl list-unit-files --no-legend --state=enabled | cut -d ' ' -f 1
find /etc /usr/local /usr/sbin /var/lib -maxdepth 3 -iname '*lipari*' -o -name policy-rc.d`

func (s site) blog(t *testing.T) {
	guests := []*rig.Guest{s.outer, s.inner}
	var before [][]string
	for _, guest := range guests {
		before = append(before, strings.Split(guest.Run(t, look), "\n"))
	}

	l := rig.NewLipari(t, "blog")
	l.Design(t, `version: 1
name: blog
target: {hosts: [outer, admin@inner]}
services:
  wordpress:
    set: {internet_access: false}
placement: {apart: [wordpress, mariadb]}
`)
	l.Up(t)
	l.CheckNothingToDo(t)
	if got := l.Run(t, "ssh", "blog", "mariadb", "--", `echo "$(id -un)'s $PWD"`); got != "root's /root\n" {
		t.Errorf("lipari ssh printed %q", got)
	}
	l.CheckWordPress(t)
	l.Down(t)

	for i, guest := range guests {
		after := strings.Split(guest.Run(t, look), "\n")
		if added, lost := without(after, before[i]), without(before[i], after); len(added)+len(lost) > 0 {
			t.Errorf("a host has gained %q and lost %q", added, lost)
		}
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
