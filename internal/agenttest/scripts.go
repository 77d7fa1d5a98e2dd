package agenttest

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
)

const canary = `canary'"$8\;é-4417`

func valuesReachAScriptUnchanged(s *Session) {
	outcome := s.Succeed(Task(agent.Action{Run: &agent.Script{
		Name:  "echo",
		Text:  "#!/usr/bin/env bash\n[[ -n $BASH ]] && printf 'env=%s\\nstdin=%s\\n' \"$VALUE\" \"$(cat)\" >>\"$LIPARI_OUTPUT\"\necho waiting for a peer",
		Env:   map[string]string{"VALUE": canary},
		Stdin: "a=" + canary,
	}}))
	if want := map[string]string{"env": canary, "stdin": "a=" + canary}; !maps.Equal(outcome.Outputs, want) {
		s.t.Errorf("the outputs are %q, want %q", outcome.Outputs, want)
	}
	if !outcome.Waited("waiting for a peer") {
		s.t.Errorf("no wait in %+v", outcome.Lines)
	}
}

func aFailedScriptGivesItsNameAndStatus(s *Session) {
	outcome := s.Fail(Task(s.script("echo out; printf err >&2; exit 7"), s.script("echo ran >later")), "script trial exited with status 7")
	if !strings.HasSuffix(outcome.Text(), "out\nerr\n") {
		s.t.Errorf("the output is %q", outcome.Text())
	}
	s.expectFile("later", "")
	s.Fail(Task(s.script(`echo oops >"$LIPARI_OUTPUT"`)), "line 1 of $LIPARI_OUTPUT")
	s.Fail(Task(agent.Action{Run: &agent.Script{Name: "odd", Text: "#!/no/such/program"}}), "script odd could not start")
}

func aBackgroundProcessDoesNotHoldTheTask(s *Session) {
	action := s.script("exec 3<&0; sleep 300 <&3 & echo $! >daemon")
	action.Run.Stdin = strings.Repeat("never read\n", 20_000)
	s.Succeed(Task(action))
	if !alive(s.processIn("daemon")) {
		s.t.Fatal("the background process was killed")
	}
	s.must(syscall.Kill(s.processIn("daemon"), syscall.SIGKILL))
}

func secretsStayOutOfOutputAndJournal(s *Session) {
	const key = "canary-key-line-one\ncanary-key-line-two"
	talk := s.script(`# canary in the text
		printf '%s\n' "plain $SECRET" "$KEY"; cat; echo
		printf %s "$SECRET" | base64
		printf '%1995s%s\n' across "$SECRET"
		printf '%s\n' "$SECRET" | grep --color=always ary
		printf can; sleep 0.05; printf '%s\n' "${SECRET#can}"
		cat /proc/$$/cmdline /proc/$PPID/cmdline /proc/$PPID/environ >visible`)
	talk.Run.Env["SECRET"], talk.Run.Env["KEY"], talk.Run.Stdin = canary, key, canary
	write := agent.Action{File: &agent.File{Path: s.path("config"), Content: []byte(canary)}}
	fail := agent.Action{File: &agent.File{Path: canary}}
	outcome := s.Fail(agent.Task{Actions: []agent.Action{write, talk, fail}, Secrets: []string{canary, key}}, "cannot write ********")

	leaks := func(text []byte) bool {
		return bytes.Contains(text, []byte("canar")) || bytes.Contains(text, []byte(base64.StdEncoding.EncodeToString([]byte("canary"))))
	}
	if leaks([]byte(outcome.Text()+outcome.Error)) || strings.Count(outcome.Text(), "********") != 8 {
		s.t.Errorf("the output is:\n%s", outcome.Text())
	}
	if visible, err := os.ReadFile(s.path("visible")); err != nil || leaks(visible) {
		s.t.Errorf("the command lines are %q (%v)", visible, err)
	}
	journal := s.readJournal()
	if leaks(journal) || !bytes.Contains(journal, []byte("plain ********")) {
		s.t.Errorf("the journal holds:\n%s", journal)
	}
}

// readJournal returns all the files of the state folder, and requires them to be private.
func (s *Session) readJournal() []byte {
	var all []byte
	s.must(filepath.Walk(s.rig.State, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.Mode().Perm()&0o077 != 0 {
			s.t.Errorf("%s has mode %s", path, info.Mode())
		}
		if info.IsDir() {
			return nil
		}
		content, err := os.ReadFile(path)
		all = append(all, content...)
		return err
	}))
	return all
}

func outputIsMadeHarmless(s *Session) {
	outcome := s.Succeed(Task(s.script(`printf '\033[31mred\033[0m\n\033]0;title\007Café\t\377\010\302\233\n10%%\r20%%\r\n%09000d\n' 0`)))
	want := "running trial\nred\nCafé\t\uFFFD\uFFFD\uFFFD\n10%\n20%\n" + strings.Repeat("0", 2000) + " [cut]\n"
	if outcome.Text() != want {
		s.t.Errorf("the output is %q, want %q", outcome.Text(), want)
	}
}

func longOutputKeepsItsEnd(s *Session) {
	const count = 3000
	task := keyed("long", s.script("seq -f %01000.0f "+strconv.Itoa(count)))
	s.Succeed(task)
	lines := s.Succeed(task).Lines
	if lines[0].Text != "[earlier output was dropped]" || len(lines) < 400 {
		s.t.Fatalf("there are %d lines, and the first is %.50q", len(lines), lines[0].Text)
	}
	for i, line := range slices.Backward(lines[1:]) {
		if number, _ := strconv.Atoi(line.Text); number != count-(len(lines)-2-i) {
			s.t.Fatalf("line %d of %d is number %d", i+2, len(lines), number)
		}
	}
	if size := len(s.readJournal()); size > 1100<<10 {
		s.t.Errorf("the journal has %d bytes", size)
	}
}
