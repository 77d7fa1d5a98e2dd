package offsite

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/retention"
	"github.com/lipari-deploy/lipari/internal/units"
)

var midnight = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A fleet follows a daily schedule minute by minute: two replicas can save the dump, and a third machine the files.
type fleet struct {
	schedules map[string]*Schedule
	states    map[string]*state
	own       []*Backup
	log       []string
	now       time.Time
	busy      bool
}

func newFleet() *fleet {
	f := &fleet{schedules: map[string]*Schedule{}, states: map[string]*state{}, now: midnight}
	for name, place := range map[string][2]int{"db1": {0, 0}, "db2": {0, 1}, "web": {1, 0}} {
		s := &Schedule{Every: units.Day, Time: 3 * time.Hour, Parts: []Part{{Label: Label{Name: "dump"}, From: "db1"}, {Label: Label{Name: "files"}}}}
		s.Parts[place[0]].Script, s.Parts[place[0]].Rank, s.Reports = &agent.Script{}, place[1], name == "web"
		f.schedules[name], f.states[name] = s, &state{Joined: midnight}
	}
	return f
}

// until lets the named machines tick up to that long after midnight.
func (f *fleet) until(end time.Duration, machines ...string) {
	for ; f.now.Before(midnight.Add(end)); f.now = f.now.Add(time.Minute) {
		for _, name := range machines {
			s := f.schedules[name]
			t := s.decide(f.states[name], f.own, f.busy, f.now)
			if !t.act {
				continue
			}
			if t.open == nil {
				t.open = named(NewID("site", f.now))
				f.own = append([]*Backup{t.open}, f.own...)
			}
			b := t.open
			b.Reason, b.layout, b.done, b.Complete, b.Written = Scheduled, s.layout(), t.part+1, t.part == 1, f.now
			f.log = append(f.log, f.now.Format("2 15:04 ")+name)
		}
	}
}

func (f *fleet) want(t *testing.T, log string) {
	t.Helper()
	if got := strings.Join(f.log, ", "); got != log {
		t.Errorf("parts were saved at %q, want %q", got, log)
	}
	f.log = nil
}

func (f *fleet) wantReading(t *testing.T, want string) {
	t.Helper()
	if line, status := f.schedules["web"].reading(f.states["web"], f.now); fmt.Sprint(status, " ", line) != want {
		t.Errorf("the reading is %d %q, want %q", status, line, want)
	}
}

var everyone = []string{"web", "db2", "db1"}

func TestFilesFollowTheirDumpOnceInEachPeriod(t *testing.T) {
	f := newFleet()
	f.until(30*time.Hour, everyone...)
	f.want(t, "1 00:00 db1, 1 00:01 web, 1 03:00 db1, 1 03:01 web, 2 03:00 db1, 2 03:01 web")
	f.wantReading(t, "0 the last good one is 3 hours old")
}

func TestAMissedTimeIsOverdueAndThenMadeUpFor(t *testing.T) {
	f := newFleet()
	f.until(4*time.Hour, everyone...)
	f.until(33*time.Hour, "web")
	f.wantReading(t, "0 the last good one is 30 hours old; waiting for dump from db1")
	f.until(80*time.Hour, "web")
	f.wantReading(t, "2 overdue: the last good one is 3 days old; waiting for dump from db1")
	f.log = nil
	f.until(81*time.Hour, everyone...)
	f.want(t, "4 08:00 db1, 4 08:01 web")
}

func TestAReplicaStandsInOnlyWhileNobodyIsAtWork(t *testing.T) {
	f := newFleet()
	f.busy = true
	f.until(time.Hour, "db2", "web")
	f.want(t, "")
	f.busy = false
	f.until(2*time.Hour, "db2", "web")
	f.want(t, "1 01:02 db2, 1 01:02 web")
}

func TestABackupThatStandsStillGivesWayOnlyToTheNext(t *testing.T) {
	f := newFleet()
	f.until(26*time.Hour, "db1", "db2")
	f.want(t, "1 00:00 db1, 1 03:00 db1")
	f.wantReading(t, "2 overdue: none yet")
	f.until(26*time.Hour+time.Minute, "web")
	if !f.own[0].Complete || f.own[1].Complete {
		t.Error("the files did not go with the newer dump")
	}
}

func TestNoBackupSpansARestore(t *testing.T) {
	f := newFleet()
	f.until(time.Minute, "db1")
	for _, st := range f.states {
		st.Held = midnight.Add(time.Hour)
	}
	f.now = midnight.Add(time.Hour)
	f.until(2*time.Hour, everyone...)
	f.want(t, "1 00:00 db1, 1 01:00 db1, 1 01:01 web")
}

func TestAnEmptyReplacementWaitsForTheNextTime(t *testing.T) {
	f := newFleet()
	f.until(time.Hour, everyone...)
	f.until(9*time.Hour, "web")
	f.states["db1"], f.log = &state{Joined: f.now}, nil
	f.until(28*time.Hour, "web", "db1")
	f.want(t, "2 03:00 db1, 2 03:01 web")
}

func TestOnlyScheduledBackupsCountTowardsRetention(t *testing.T) {
	var own []*Backup
	for _, b := range []struct {
		days     time.Duration
		reason   Reason
		complete bool
	}{{0, OnRequest, true}, {1, Scheduled, false}, {40, Scheduled, true}, {41, Scheduled, false}, {42, Scheduled, true}, {43, Scheduled, false},
		{44, Scheduled, true}, {45, BeforeChange, true}, {71, BeforeChange, true}} {
		own = append(own, &Backup{ID: fmt.Sprint(int(b.days)), Began: midnight.Add(-b.days * units.Day), Reason: b.reason, Complete: b.complete})
	}
	var got []string
	for _, b := range expired(own, retention.Policy{Last: 2}) {
		got = append(got, b.ID)
	}
	if strings.Join(got, " ") != "44 43 71" {
		t.Errorf("those of %q days ago expire", got)
	}
}

func TestUpkeepThatKeepsFailingBecomesTrouble(t *testing.T) {
	f := newFleet()
	f.until(4*time.Hour, everyone...)
	for _, st := range f.states {
		st.Neglect, st.Neglected = "no room", f.now
	}
	f.until(30*time.Hour, everyone...)
	f.wantReading(t, "1 the last good one is 3 hours old; the repository's upkeep failed: no room")
	if left := f.states["db2"].Neglect; left != "" {
		t.Errorf("a machine that only stood in still says %q", left)
	}
	f.until(8*units.Day+6*time.Hour, everyone...)
	f.wantReading(t, "2 the last good one is 3 hours old; the repository's upkeep has failed for 8 days: no room")
}
