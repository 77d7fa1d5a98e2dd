package cli_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lipari-deploy/lipari/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lipari": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func TestCommands(t *testing.T) { runScripts(t, "testdata/commands") }

func runScripts(t *testing.T, dir string) {
	params := scriptParams(t)
	params.Dir = dir
	testscript.Run(t, params)
}

func scriptParams(t *testing.T) testscript.Params {
	shared, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("LIPARI_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("LIPARI_CACHE", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("LIPARI_SIMULATED_PACE", "0")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("TESTDATA", shared)
			env.Values[serverKey{}] = newServer(t, env)
			return nil
		},
		Condition: conditions(false),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "flatten": flatten, "resave": resave, "terminal": terminal, "server": controlServer,
		},
	}
}

// exits STATUS PROGRAM ARGS... runs a program, which must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// flatten checks that each line of stdout is JSON, and replaces them with lines such as
// `.machines.0.name="m1"`.
func flatten(ts *testscript.TestScript, _ bool, _ []string) {
	var flat strings.Builder
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var document json.RawMessage
		ts.Check(json.Unmarshal([]byte(line), &document))
		flattenInto(&flat, "", document)
	}
	_, err := ts.Stdout().Write([]byte(flat.String()))
	ts.Check(err)
}

func flattenInto(flat *strings.Builder, path string, value json.RawMessage) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	switch {
	case json.Unmarshal(value, &object) == nil && len(object) > 0:
		for key, member := range object {
			flattenInto(flat, path+"."+key, member)
		}
	case json.Unmarshal(value, &array) == nil && len(array) > 0:
		for i, item := range array {
			flattenInto(flat, path+"."+strconv.Itoa(i), item)
		}
	default:
		flat.WriteString(path + "=" + string(value) + "\n")
	}
}

// resave FROM TO HOW copies a file as another editor would save it: bom, crlf or utf16.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	var saved []byte
	switch args[2] {
	case "bom":
		saved = []byte("\ufeff" + content)
	case "crlf":
		saved = []byte(strings.ReplaceAll(content, "\n", "\r\n"))
	case "utf16":
		for _, unit := range utf16.Encode([]rune("\ufeff" + content)) {
			saved = binary.LittleEndian.AppendUint16(saved, unit)
		}
	default:
		ts.Fatalf("cannot save as %s", args[2])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), saved, 0o600))
}
