package apt

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plant(t *testing.T, path, text string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
}

func TestAPolicyLeftByACrashDefersToTheMachinesOwnAndIsRestored(t *testing.T) {
	const own = "#!/bin/sh\nexit 104\n"
	manager := &Manager{root: t.TempDir()}
	path := filepath.Join(manager.root, policyPath)
	plant(t, path, own)
	check(t, manager.imposePolicy())
	check(t, manager.imposePolicy())
	for env, want := range map[string]int{policyVariable + "=1": 101, "OTHER=1": 104} {
		policy := exec.Command(path)
		policy.Env = []string{env}
		if err := policy.Run(); policy.ProcessState.ExitCode() != want {
			t.Errorf("with %s the policy gave %v, want status %d", env, err, want)
		}
	}
	check(t, manager.RestorePolicy())
	files, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if text, _ := os.ReadFile(path); string(text) != own || len(files) != 1 {
		t.Errorf("the policy is %q, among %v", text, files)
	}
}

func TestListsGoStaleWithAgeOrANewSource(t *testing.T) {
	manager, now := &Manager{root: t.TempDir()}, time.Now()
	source := filepath.Join(manager.root, "etc/apt/sources.list.d/extra.sources")
	plant(t, source, "")
	plant(t, filepath.Join(manager.root, listsFolder, "main_Packages"), "")
	if manager.listsAreStale(now) || !manager.listsAreStale(now.Add(25*time.Hour)) {
		t.Error("lists do not last for a day")
	}
	check(t, os.Chtimes(source, now, now.Add(time.Minute)))
	if !manager.listsAreStale(now) {
		t.Error("a new source left the lists fresh")
	}
}

func TestOnlyPlainPackageNamesReachApt(t *testing.T) {
	for name, want := range map[string]bool{
		"g++": true, "php8.2-mysql": true, "libc6:arm64": true, "tool=1:2.0+dfsg-1~bpo12": true,
		"tool-": false, "tool=1.0-": false, "-o": false, "./tool.deb": false, "tool*": false, "?installed": false, "a b": false, "": false,
	} {
		if packageName.MatchString(name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
}
