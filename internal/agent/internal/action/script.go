package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/process"
	"github.com/lipari-deploy/lipari/internal/agent/internal/relay"
	"github.com/lipari-deploy/lipari/internal/agent/internal/transcript"
	"github.com/lipari-deploy/lipari/internal/shebang"
)

const largestOutputs = 1 << 20

var outputName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

// scripts runs scripts one at a time, and gathers the outputs of those that succeed.
type scripts struct {
	scratch string
	log     *transcript.Transcript
	outputs map[string]string
}

func newScripts(scratch string, log *transcript.Transcript) scripts {
	return scripts{scratch: scratch, log: log, outputs: map[string]string{}}
}

func (s scripts) run(ctx context.Context, script agent.Script, onLine func(string)) error {
	folder, err := s.stage(script)
	defer os.RemoveAll(folder)
	if err != nil {
		return fmt.Errorf("cannot run script %s: %w", script.Name, err)
	}
	self, _ := os.Executable()
	env := []string{"LIPARI_AGENT=" + self}
	for name, value := range script.Env {
		env = append(env, name+"="+value)
	}
	output := s.log.Split(onLine)
	err = runStreaming(ctx, process.Command{
		Args:   append(shebang.Interpreter(script.Text), filepath.Join(folder, "script")),
		Env:    append(env, "LIPARI_OUTPUT="+filepath.Join(folder, "outputs")),
		Stdin:  script.Stdin,
		Output: output,
	}, script.Stream, relay.Spool(s.scratch))
	output.Flush()
	if err != nil {
		return fmt.Errorf("script %s %w", script.Name, err)
	}
	outputs, err := readOutputs(filepath.Join(folder, "outputs"))
	if err != nil {
		return fmt.Errorf("cannot read the outputs of script %s: %w", script.Name, err)
	}
	maps.Copy(s.outputs, outputs)
	return nil
}

func (s scripts) stage(script agent.Script) (folder string, err error) {
	if folder, err = os.MkdirTemp(s.scratch, "script-"); err != nil {
		return "", err
	}
	return folder, errors.Join(
		os.WriteFile(filepath.Join(folder, "script"), []byte(script.Text), 0o600),
		os.WriteFile(filepath.Join(folder, "outputs"), nil, 0o600))
}

// readOutputs never quotes a line in an error, since it may hold a secret that we were not told of.
func readOutputs(path string) (map[string]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, largestOutputs+1))
	if err != nil {
		return nil, err
	}
	if len(text) > largestOutputs {
		return nil, fmt.Errorf("they are larger than the limit of %d MiB", largestOutputs>>20)
	}
	outputs := map[string]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if line == "" {
			continue
		}
		name, value, found := strings.Cut(line, "=")
		if !found || !outputName.MatchString(name) || !utf8.ValidString(value) {
			return nil, fmt.Errorf("line %d of $LIPARI_OUTPUT is not NAME=VALUE in UTF-8", i+1)
		}
		outputs[name] = value
	}
	return outputs, nil
}
