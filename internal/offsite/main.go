package offsite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/redact"
)

// Main runs "lipari-agent backup" with the arguments that follow, and returns the exit status.
// "errand" reads one on standard input; "prepare", "tick" and "reading" follow the machine's schedule.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	m := &machine{
		scheduleFile: ScheduleFile, stateFolder: StateFolder, cacheFolder: CacheFolder, runFolder: "/run",
		out: os.Stdout, log: os.Stderr, now: time.Now,
	}
	command := strings.Join(args, " ")
	status, err := m.main(ctx, command, os.Stdin)
	switch {
	case err != nil && command == "reading":
		fmt.Fprintln(m.out, err)
		return trouble
	case err != nil:
		m.say(err.Error())
		return 1
	}
	return status
}

func (m *machine) main(ctx context.Context, command string, stdin io.Reader) (int, error) {
	if command == "errand" {
		var e Errand
		if err := json.NewDecoder(stdin).Decode(&e); err != nil {
			return 0, fmt.Errorf("cannot read the errand: %w", err)
		}
		return 0, m.errand(ctx, &e)
	}
	var s Schedule
	data, err := os.ReadFile(m.scheduleFile)
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err == nil && (s.Every <= 0 || len(s.Parts) == 0) {
		err = errors.New("it has no period or no parts")
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read the schedule: %w", err)
	}
	switch command {
	case "reading":
		line, status := s.reading(m.readState(), m.now())
		fmt.Fprintln(m.out, strings.ReplaceAll(line, "\n", "; "))
		return status, nil
	case "prepare":
		err = m.prepare(ctx, &s)
	case "tick":
		err = m.tick(ctx, &s)
	default:
		err = errors.New("usage: lipari-agent backup errand|prepare|tick|reading")
	}
	if err != nil {
		err = errors.New(redact.New(s.Secrets).String(err.Error()))
	}
	return 0, err
}
