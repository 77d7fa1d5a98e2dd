package toscaimport

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// runOnHost gives a runner what the agent would, and returns its outputs and what it printed.
func runOnHost(t *testing.T, runner, implementation, outputs, stdin string, env ...string) (results, printed string, err error) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "a folder")
	file, resultsFile := filepath.Join(folder, "implementation.yaml"), filepath.Join(folder, "outputs")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for path, content := range map[string]string{file: implementation, resultsFile: ""} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	interpreter := map[string]string{".sh": "/bin/sh", ".py": "/usr/bin/python3"}[filepath.Ext(runner)]
	command := exec.CommandContext(t.Context(), interpreter, filepath.Join("machine", runner))
	env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+folder, "LANG=C.UTF-8",
		"LIPARI_FOLDER="+folder, "LIPARI_FILE="+file, "LIPARI_OUTPUT="+resultsFile, "LIPARI_OUTPUTS="+outputs)
	command.Env, command.Stdin = env, strings.NewReader(stdin)
	said, err := command.CombinedOutput()
	written, _ := os.ReadFile(resultsFile)
	return string(written), string(said), err
}

func TestAScriptsVariablesAreItsOutputs(t *testing.T) {
	for _, c := range []struct{ name, script, want, fault string }{
		{name: "exported, with no first line", script: `export ID="$in and ${BASH_VERSION:+bash}"`, want: "key=$(a 'b') and bash\n"},
		{name: "set before an exit", script: "#!/bin/sh -eu\nID=7\nexit 0\nID=8", want: "key=7\n"},
		{name: "with a trap of its own", script: "#!/usr/bin/env bash\ntrap 'echo bye' EXIT\nIFS=,\nID=7", want: "key=7\n"},
		{name: "empty", script: "ID=", want: "key=\n"},
		{name: "written to the file", script: "#!/bin/sh\necho ID=9 >>\"$LIPARI_OUTPUT\"", want: "key=9\n"},
		{name: "a failure", script: "#!/bin/bash -e\nID=7\necho broke\nfalse\nID=8", fault: "broke"},
		{name: "a failure in its last line", script: "ID=7\necho broke; false", fault: "broke"},
		{name: "left out", script: "true", fault: "did not set its output ID"},
		{name: "of two lines", script: "ID='a\nother=b'", fault: "several lines"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, printed, err := runOnHost(t, "script.sh", c.script, "key=ID", "", "in=$(a 'b')")
			if got != c.want || (err != nil) != (c.fault != "") || !strings.Contains(printed, c.fault) {
				t.Errorf("gave %q and %v, printing %q; want %q and a fault %q", got, err, printed, c.want, c.fault)
			}
		})
	}
}

func TestAPlaybookGetsTypedInputsAndGivesItsStats(t *testing.T) {
	if _, err := exec.LookPath("ansible-playbook"); err != nil || testing.Short() {
		t.Skip("runs ansible-playbook")
	}
	const play = `
- hosts: all
  gather_facts: false
  tasks:
    - set_stats:
        data: {next_port: "{{ ports[0] + 1 }}", length: "{{ text | length }}", all: "{{ ports }}"}
`
	got, printed, err := runOnHost(t, "playbook.py", play, "a=next_port b=length c=all", `{"ports": [80, 443], "text": "{{ 6 * 7 }}"}`)
	if want := "a=81\nb=11\nc=[80, 443]\n"; got != want || err != nil {
		t.Errorf("gave %q and %v; want %q\n%s", got, err, want, printed)
	}
	_, printed, err = runOnHost(t, "playbook.py", strings.Replace(play, "hosts: all", "hosts: web", 1), "", "{}")
	if err == nil || !strings.Contains(printed, "ran no task") {
		t.Errorf("a playbook for other hosts gave %v\n%s", err, printed)
	}
}
