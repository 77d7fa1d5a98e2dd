package systemssh

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// useSSH puts a script in the place of ssh. The real one is tested in test/clouds/hosts.
func useSSH(t *testing.T, script string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "ssh"), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
}

func TestOnlyAHostIsADestination(t *testing.T) {
	for destination, want := range map[string]bool{
		"web1": true, "ann.b@db-1.example": true, "ssh://root@[2001:db8::1]:2222": true,
		"": false, "-v": false, "ann@-v": false, "web1 true": false, "web1;": false, "$(id)": false, "a\nb": false,
	} {
		if err := CheckDestination(destination); (err == nil) != want {
			t.Errorf("%q: %v", destination, err)
		}
	}
}

func TestArgumentsReachAScriptUnchanged(t *testing.T) {
	const awkward = "it's \"$HOME\" `id` \\ ;\n*"
	output, err := exec.Command("sh", "-c", Script(`printf '%s|%s' "$1" "$2"`, awkward, "")).Output()
	if err != nil || string(output) != awkward+"|" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestACommandsFailureIsNotTakenForSSHs(t *testing.T) {
	useSSH(t, `echo partial; printf 'Permission denied (x)\n\033[2J' >&2; exit 3`)
	output, err := Output(t.Context(), "web1", "true")
	if exit, ok := errors.AsType[*ExitError](err); !ok || exit.Status != 3 || strings.Contains(exit.Said, "\033") || output != "partial\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestATunnelCarriesBytesAndThenSaysWhyItEnded(t *testing.T) {
	useSSH(t, `head -n 1; echo 'Timeout, server jump not responding.' >&2; exit 255`)
	conn, err := Dial(t.Context(), "jump", "192.0.2.1:22")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, "hello\n"); err != nil {
		t.Fatal(err)
	}
	echo, err := io.ReadAll(conn)
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.Cause != Unreachable || !strings.Contains(failure.Said, "not responding") || string(echo) != "hello\n" {
		t.Errorf("got %q, %v", echo, err)
	}
}
