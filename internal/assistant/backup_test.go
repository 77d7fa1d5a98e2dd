package assistant

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	smallSite = "version: 1\nname: site\ntarget: local\nservices:\n  wordpress: {set: {admin_password: petrel-9x4k2m}}\n"
	largeSite = "version: 1\nname: site\ntarget: local\nservices:\n  varnish: {}\n" +
		"  shop: {component: wordpress, replicas: 2, use: {database: galera, files: nfs-server}}\n"
	content, uploads = "/var/lib/wordpress/wp-content", content + "/uploads"
)

func siteWithData(t *testing.T) *errandRig {
	r := newErrandRig(t)
	r.up(smallSite)
	pictures := make([]byte, 300<<10)
	_, _ = rand.Read(pictures)
	r.data = map[string]string{"wordpress": "the first post", uploads: string(pictures), content: "a plugin"}
	return r
}

func TestABackupMovesToAnotherHomeAndShape(t *testing.T) {
	from := siteWithData(t)
	backup := from.backUp()
	from.wantTold("save wordpress.database from mariadb-1", "save wordpress.files from wordpress-1", "save wordpress.extensions from wordpress-1")
	described, err := from.Backup(t.Context(), BackupSource{Backup: backup.Name})
	from.must(err)
	if design := described.Contents.Design; !strings.Contains(design, "wordpress") || strings.Contains(design, "petrel") {
		t.Errorf("its design is:\n%s", design)
	}
	if bytes.Contains(from.read(backup.File), []byte("wordpress")) {
		t.Error("the file is not encrypted")
	}

	to := newErrandRig(t)
	to.up(largeSite)
	source := BackupSource{Backup: backup.File, Local: true}
	to.wantError(to.restore(source), "encrypted with another key")
	source.KeyFile = filepath.Join(from.home, "key.txt")
	to.must(to.restore(source))
	to.wantTold("pause shop-1", "pause shop-2", "load shop.database into galera-1", "load shop.files into shop-1",
		"load shop.extensions into shop-1", "resume shop-1", "resume shop-2", "resume varnish-1")
	if want := map[string]string{"shop": "the first post", uploads: from.data[uploads], content: "a plugin"}; !maps.Equal(to.data, want) {
		t.Errorf("other data came, for %q", slices.Collect(maps.Keys(to.data)))
	}
	if old := from.wantState(report.Ready).Endpoints[0].URL; to.urls[0] != old {
		t.Errorf("the old site was said to be at %q, not %q", to.urls[0], old)
	}
	if steps := to.plan(largeSite).Report.Steps; len(steps) > 0 {
		t.Errorf("the restore left work to do: %s", steps[0].Title)
	}
}

func TestNothingIsReplacedWithoutConsentAndAWholeFile(t *testing.T) {
	r := siteWithData(t)
	backup := r.backUp()
	source := BackupSource{Backup: backup.Name}
	p, err := r.PlanRestore(t.Context(), RestoreRequest{Deployment: "site", BackupSource: source})
	r.must(err)
	_, err = r.Start(t.Context(), p, RunOptions{})
	if loss, refused := errors.AsType[*DataLoss](err); !refused || len(loss.What) != 3 {
		t.Fatalf("without consent, starting gave %v", err)
	}

	whole := r.read(backup.File)
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	for cause, file := range map[string][]byte{"damaged": flipped, "cut short": whole[:len(whole)-1], "not made by": []byte("DROP TABLE posts;")} {
		r.must(os.WriteFile(backup.File, file, 0o600))
		r.wantError(r.restore(source), cause)
		r.wantTold()
		r.wantState(report.Ready)
	}
	r.wantError(r.restore(BackupSource{Backup: "../key.txt"}), "there is no backup")
}

func TestAFailedRestoreShowsUntilItIsRepeated(t *testing.T) {
	r := siteWithData(t)
	source := BackupSource{Backup: r.backUp().Name}
	r.failAt("load wordpress.files")
	r.wantError(r.restore(source), "no space left")
	r.fault, r.sick["m1"] = nil, true
	r.backUp()
	if problem := r.wantState(report.Failed).Problems[0]; !strings.Contains(problem, "the last restore failed") {
		t.Errorf("the problem is %q", problem)
	}
	r.must(r.restore(source))
	r.wantState(report.Ready)
}

func TestARestoreThatStopsHalfwayHoldsOffAutomaticRepair(t *testing.T) {
	r := siteWithData(t)
	source := BackupSource{Backup: r.backUp().Name}
	r.sick["m1"] = true
	r.failOn("")
	p, err := r.PlanChore(t.Context(), "site", Chore{Do: DoRepair})
	r.must(err)
	run, err := r.Start(As(t.Context(), repairer), p, RunOptions{NoRollback: true})
	r.must(err)
	r.wantError(run.Wait(), "it does not start")

	r.before = nil
	r.failAt("load wordpress.files")
	r.wantError(r.restore(source), "no space left")
	if d, err := r.load(t.Context(), "site"); err != nil || !d.unfinishedByHand() {
		t.Errorf("a repair would start the site on half of its data (%v)", err)
	}
	r.fault = nil
	r.must(r.restore(source))
	if problem := r.wantState(report.Failed).Problems[0]; !strings.Contains(problem, "the last run failed") {
		t.Errorf("the problem is %q", problem)
	}
}

func TestAnUnfinishedBackupLeavesNoFile(t *testing.T) {
	r := siteWithData(t)
	request := BackupRequest{Deployment: "site"}
	r.failAt("wordpress.files")
	r.wantError(r.run(r.PlanBackup(t.Context(), request)), "no space left")
	r.fault = func(ctx context.Context, _ string) error {
		runs, _ := r.Runs(ctx, "site")
		_ = r.Cancel(ctx, runs[len(runs)-1].ID)
		<-ctx.Done()
		return ctx.Err()
	}
	r.wantError(r.run(r.PlanBackup(t.Context(), request)), "cancelled")
	if left, _ := os.ReadDir(r.BackupFolder()); len(left) > 0 {
		t.Errorf("%s is left", left[0].Name())
	}
	r.wantState(report.Ready)
}

func TestBackupsAreListedAndOutliveTheirDeployment(t *testing.T) {
	r := siteWithData(t)
	older, newer := r.backUp(), r.backUp()
	_, err := r.PlanBackup(t.Context(), BackupRequest{Deployment: "site", Output: older.File})
	r.wantError(err, "a backup replaces nothing")
	r.must(r.run(r.PlanRemoval(t.Context(), "site")))
	r.must(os.WriteFile(filepath.Join(r.BackupFolder(), "notes.txt"), nil, 0o600))

	listed, err := r.Backups(t.Context(), "site")
	if err != nil || len(listed) != 2 || listed[0].Name != newer.Name || listed[1].Name != older.Name {
		t.Errorf("the backups are %+v (%v)", listed, err)
	}
	if all, _ := r.Backups(t.Context(), ""); !slices.ContainsFunc(all, func(b report.Backup) bool { return b.Name == "notes.txt" && b.Problem != "" }) {
		t.Errorf("the stray file is not explained: %+v", all)
	}
}

func TestABackupAvoidsALostMemberAndARestoreNeedsEveryCache(t *testing.T) {
	r := newErrandRig(t)
	p := r.up(largeSite + "placement: {apart: [[galera, shop], [galera, varnish], [varnish, shop]]}\n")
	r.stopped[machineOf(p, "galera-1")], r.sick[machineOf(p, "galera-2")], r.stopped[machineOf(p, "varnish-1")] = true, true, true
	backup := r.backUp()
	if r.told[0] != "save shop.database from galera-3" {
		t.Errorf("the first step was %q", r.told[0])
	}
	r.wantError(r.restore(BackupSource{Backup: backup.Name}), "which holds varnish-1, is stopped")
}

func TestDataThatNoBackupCoversIsNamed(t *testing.T) {
	r := newErrandRig(t)
	r.up(tills)
	p, err := r.PlanBackup(t.Context(), BackupRequest{Deployment: "site"})
	r.must(r.run(p, err))
	r.wantTold("save till.store from safe-1")
	if want := []string{"the data of till is left out: till declares no backup"}; !slices.Equal(p.Report.Warnings, want) {
		t.Errorf("the warnings are %q", p.Report.Warnings)
	}
}

func TestServicesOfOneComponentAreMatchedByNameOrByChoice(t *testing.T) {
	r := siteWithData(t)
	request := RestoreRequest{Deployment: "site", BackupSource: BackupSource{Backup: r.backUp().Name}}
	r.up("version: 1\nname: site\ntarget: local\nservices:\n  news: {component: wordpress}\n  shop: {component: wordpress}\n")
	r.wantError(r.run(r.PlanRestore(t.Context(), request)), "--service wordpress=SERVICE")
	request.Services = map[string]string{"wordpress": "mariadb"}
	r.wantError(r.run(r.PlanRestore(t.Context(), request)), "has no place for wordpress.database")
	request.Services = map[string]string{"wordpress": "shop"}
	r.must(r.run(r.PlanRestore(t.Context(), request)))
	if told := strings.Join(r.told, "\n"); r.data["shop"] != "the first post" || strings.Contains(told, "news") {
		t.Errorf("the machines were told:\n%s", told)
	}
}

func TestARestoreEmptiesTheCacheBeforeItsUserResumes(t *testing.T) {
	r := newErrandRig(t)
	r.up("services: {mediawiki: {use: {cache: memcached}}}")
	r.must(r.restore(BackupSource{Backup: r.backUp().Name}))
	if told := strings.Join(r.told, "\n"); !strings.HasSuffix(told, "resume memcached-1\nresume mediawiki-1") {
		t.Errorf("the machines were told:\n%s", told)
	}
}
