package assistant

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	toBucket   = "backups: {to: s3://safe/site, access_key: keeper, secret_key: {env: SECRET_KEY}}\n"
	splitSite  = "version: 1\nname: site\ntarget: local\nservices:\n  mariadb: {}\n  wordpress: {set: {title: One}}\nplacement: {apart: [wordpress, mariadb]}\n"
	firstSaves = "back up wordpress.database to s3://safe/site"
)

func (r *errandRig) planLocal(text string) *Plan {
	r.t.Helper()
	r.t.Setenv("SECRET_KEY", "skua-5t1x")
	d, err := r.ParseDesign("site.yaml", []byte(text))
	r.must(err)
	p, err := r.Plan(r.t.Context(), Request{Design: d, Local: true})
	r.must(err)
	return p
}

func backedUpSite(t *testing.T) *errandRig {
	r := newErrandRig(t)
	p := r.planLocal(splitSite + toBucket)
	wantWarning(t, p, "lipari secret site backups.password")
	r.must(r.try(p))
	return r
}

func wantWarning(t *testing.T, p *Plan, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(p.Report.Warnings, "\n"), text) {
		t.Errorf("the warnings are %q, want one with %q", p.Report.Warnings, text)
	}
}

func savesOf(p *Plan) int {
	return len(slices.DeleteFunc(slices.Clone(p.Report.Steps), func(s report.Step) bool { return s.Do != "save" }))
}

func TestARiskyChangeWaitsForItsBackup(t *testing.T) {
	r := backedUpSite(t)
	if p := r.planLocal(splitSite + toBucket); len(p.steps) > 0 || len(p.Report.Warnings) > 0 {
		t.Fatalf("a second plan has %v and %q", p.Report.Steps, p.Report.Warnings)
	}
	if p := r.planLocal(splitSite + strings.Replace(toBucket, "{to", "{every: 1h, to", 1)); savesOf(p) > 0 || len(p.steps) != 2 {
		t.Errorf("a new schedule takes %v", p.Report.Steps)
	}
	changed := strings.Replace(splitSite, "One", "Two", 1) + toBucket
	for range 2 { // the first failure records a revision, which must not pass for a change that was made
		p := r.planLocal(changed)
		if savesOf(p) != 2 || p.steps[0].Title != firstSaves || savesOf(p.WithoutBackup()) > 0 {
			t.Fatalf("the steps are %v", p.Report.Steps)
		}
		scripts := 0
		r.before = func(context.Context, string) error {
			scripts++
			return errors.New("the bucket is full")
		}
		r.wantError(r.try(p), "--no-backup")
		if scripts != 1 {
			t.Fatalf("the machines ran %d scripts", scripts)
		}
	}
	r.before = nil
	r.must(r.try(r.planLocal(changed).WithoutBackup()))

	removal, err := r.PlanRemoval(t.Context(), "site")
	r.must(err)
	if savesOf(removal) != 2 || !strings.Contains(strings.Join(removal.Report.DataLoss, "\n"), "password of the backups") {
		t.Errorf("the removal has %v, and loses %q", removal.Report.Steps, removal.Report.DataLoss)
	}
}

func TestBackupsDoNotHoldUpARepair(t *testing.T) {
	r := backedUpSite(t)
	database := machineOf(r.planLocal(splitSite+toBucket).Report, "mariadb-1")
	r.stopped[database] = true
	if p := r.planLocal(splitSite + toBucket); savesOf(p) > 0 {
		t.Errorf("starting a machine takes %v", p.Report.Steps)
	}
	d, _, err := r.find(t.Context(), "site")
	r.must(err)
	r.must(r.Destroy(t.Context(), d.stored.ID, database))
	p := r.planLocal(splitSite + toBucket)
	wantWarning(t, p, "wordpress.database cannot be backed up first")
	wantWarning(t, p, "wordpress.files is backed up first only if it can be read")
	r.must(r.try(p))
}

func TestAGeneratedBackupPasswordIsNeverLost(t *testing.T) {
	r := backedUpSite(t)
	generated, err := r.Secret(t.Context(), "site", "backups.password")
	r.must(err)
	_, err = r.PlanChore(t.Context(), "site", Chore{Do: DoRotate, Secrets: []string{"backups.password"}})
	r.wantError(err, "opens the backups so far")
	for _, backups := range []string{strings.Replace(toBucket, "{to", "{password: {env: SECRET_KEY}, to", 1), "", toBucket} {
		r.must(r.try(r.planLocal(splitSite + backups)))
	}
	if now, _ := r.Secret(t.Context(), "site", "backups.password"); now != generated || len(now) < 32 {
		t.Error("the password has changed")
	}
}

func TestTheLatestBackupIsNeverAGuess(t *testing.T) {
	backup := func(id, origin string, reason offsite.Reason) *offsite.Backup {
		return &offsite.Backup{ID: id, Deployment: id[:4], Origin: origin, Reason: reason, Complete: reason != offsite.BeforeChange}
	}
	own := []*offsite.Backup{backup("site-3", "me", offsite.BeforeRestore), backup("site-2", "me", offsite.BeforeChange), backup("site-1", "me", offsite.Scheduled)}
	shop, earlier := backup("shop-1", "shop", offsite.Scheduled), backup("site-0", "old", offsite.OnRequest)
	for _, c := range []struct {
		all        []*offsite.Backup
		name, want string
		elsewhere  bool
	}{
		{own, latest, "site-1", false},
		{own, "site-2", "site-2", false},
		{own[:2], latest, "there is no complete backup at there", false},
		{append(own[:3:3], shop), latest, "site-1", false},
		{append(own[:3:3], shop), latest, "shop-1", true},
		{append(own[:3:3], shop, earlier), latest, "site-0", true},
		{append(own[:3:3], earlier), latest, "there holds backups of 2 deployments", false},
	} {
		var got string
		if b, err := chooseBackup(c.all, c.name, offsite.Source{Repository: offsite.Repository{To: "there"}, Deployment: "site", Origin: "me"}, c.elsewhere); err != nil {
			got = err.Error()
		} else {
			got = b.ID
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s of %d is %q, want %q", c.name, len(c.all), got, c.want)
		}
	}
}

func TestAdviceDoesNotMakeAReviewedPlanWithABackupStale(t *testing.T) {
	r := backedUpSite(t)
	plain := r.planLocal(strings.Replace(splitSite, "One", "Two", 1) + toBucket)
	advised, err := r.Plan(t.Context(), Request{Design: plain.design, Local: true, Why: true})
	r.must(err)
	if savesOf(advised) == 0 || len(advised.Report.Reasons) == 0 {
		t.Fatalf("the plan has %v, for the reasons %v", advised.Report.Steps, advised.Report.Reasons)
	}
	run, err := r.Start(t.Context(), plain, RunOptions{Reviewed: advised.Report.Fingerprint})
	r.must(err)
	r.must(run.Wait())
}

func TestARestoreFromTheDestinationPausesTheBackupsFirstAndResumesThemLast(t *testing.T) {
	r := backedUpSite(t)
	dump := offsite.Saved{Label: offsite.Label{Name: "wordpress.database", Component: "wordpress", Format: "mysql"}}
	r.answers = []any{[]offsite.Backup{{ID: "site-1", Deployment: "site", Complete: true}}, offsite.Contents{Parts: []offsite.Saved{dump}}}
	p, err := r.PlanRestore(t.Context(), RestoreRequest{Deployment: "site", BackupSource: BackupSource{Backup: latest}})
	r.must(err)
	r.told = nil
	r.must(r.try(p))
	want := []string{
		"pause the backups on m1", "pause the backups on m2", "pause wordpress-1", "load wordpress.database into mariadb-1",
		"resume wordpress-1", "resume the backups on m1", "resume the backups on m2",
	}
	if got := slices.Compact(r.told); !slices.Equal(got, want) {
		t.Errorf("the machines were told %q", got)
	}
	r.wantState(report.Ready)
}
