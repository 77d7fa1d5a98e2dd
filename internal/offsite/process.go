package offsite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/shebang"
)

// A program is restic or a script, with the last lines that it wrote to standard error.
type program struct {
	*exec.Cmd
	name string
	said *lastLines
}

// windDown is how long a program that was told to stop has for removing its lock or its half-done work.
const windDown = 15 * time.Second

// newProgram prepares one that is sent the signal, with all its children, when ctx ends.
func newProgram(ctx context.Context, name string, stop syscall.Signal, args, env []string) *program {
	p := &program{Cmd: exec.CommandContext(ctx, args[0], args[1:]...), name: name, said: &lastLines{}}
	p.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=/root", "USER=root", "LOGNAME=root", "LANG=C.UTF-8"}, env...)
	p.Dir, p.Stderr, p.WaitDelay, p.SysProcAttr = "/", p.said, windDown, childAttributes()
	p.Cancel = func() error { return syscall.Kill(-p.Process.Pid, stop) }
	return p
}

// explain words the error with which the program ended.
func (p *program) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if said := p.said.String(); said != "" {
		return fmt.Errorf("%s failed (%w): %s", p.name, err, said)
	}
	return fmt.Errorf("%s failed: %w", p.name, err)
}

// scriptProgram prepares a script as the agent would run it.
func scriptProgram(ctx context.Context, scratch string, script *agent.Script) (*program, error) {
	path := filepath.Join(scratch, "script")
	if err := os.WriteFile(path, []byte(script.Text), 0o600); err != nil {
		return nil, err
	}
	env := []string{"LIPARI_OUTPUT=" + os.DevNull}
	for name, value := range script.Env {
		env = append(env, name+"="+value)
	}
	p := newProgram(ctx, "script "+script.Name, syscall.SIGTERM, append(shebang.Interpreter(script.Text), path), env)
	if script.Stdin != "" {
		p.Stdin = strings.NewReader(script.Stdin)
	}
	return p, nil
}

// feed runs a program on what produce writes. The program sees the end of its input only if produce
// succeeds, and is stopped otherwise, so that it cannot take a part of the data for the whole.
func feed(ctx context.Context, prepare func(context.Context) (*program, error), produce func(context.Context, io.Writer) error) error {
	consuming, stopConsumer := context.WithCancel(ctx)
	defer stopConsumer()
	producing, stopProducer := context.WithCancel(ctx)
	defer stopProducer()
	consumer, err := prepare(consuming)
	if err != nil {
		return err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer writer.Close()
	defer reader.Close()
	consumer.Stdin = reader
	if err := consumer.Start(); err != nil {
		return consumer.explain(ctx, err)
	}
	ended := make(chan error, 1)
	go func() {
		err := consumer.Wait()
		if consuming.Err() != nil {
			_ = syscall.Kill(-consumer.Process.Pid, syscall.SIGKILL) // It fails only if nothing is left.
		}
		ended <- consumer.explain(ctx, err)
		if err != nil {
			stopProducer()
		}
		_, _ = io.Copy(io.Discard, reader) // tar does not read the end of its input
	}()
	if err := produce(producing, writer); err != nil {
		if producing.Err() != nil && ctx.Err() == nil {
			return <-ended
		}
		stopConsumer()
		<-ended
		return err
	}
	return errors.Join(writer.Close(), <-ended)
}

// lastLines keeps the end of what is written to it, without repeats.
type lastLines struct {
	mu   sync.Mutex
	text []byte
}

const (
	keptBytes = 8 << 10
	keptLines = 5
)

func (l *lastLines) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, data...)
	l.text = l.text[max(0, len(l.text)-keptBytes):]
	return len(data), nil
}

func (l *lastLines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(string(l.text), "?")) {
		if _, cause, retried := strings.Cut(line, "retrying after "); retried {
			_, line, _ = strings.Cut(cause, ": ")
		}
		if line = strings.TrimSpace(line); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-keptLines):], "; ")
}
