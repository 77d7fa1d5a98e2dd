package tail

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/process"
)

type entry struct {
	Cursor       string          `json:"__CURSOR"`
	Microseconds int64           `json:"__REALTIME_TIMESTAMP,string"`
	Program      json.RawMessage `json:"SYSLOG_IDENTIFIER"`
	Message      json.RawMessage `json:"MESSAGE"`
}

// textOf reads a field, which the journal gives as a list of bytes if it is not plain text.
func textOf(field json.RawMessage) string {
	var text string
	var raw []byte
	if json.Unmarshal(field, &text) != nil && json.Unmarshal(field, &raw) == nil {
		return strings.ToValidUTF8(string(raw), "\uFFFD")
	}
	return text
}

// A brim keeps the first lines that it is given, and stops the program once it has a batch of them.
type brim struct {
	kept bytes.Buffer
	stop func()
	full bool
}

func (b *brim) Write(p []byte) (int, error) {
	if !b.full {
		b.kept.Write(p)
	}
	if b.stop != nil && b.kept.Len() >= batch && bytes.IndexByte(p, '\n') >= 0 {
		b.full = true
		b.stop()
	}
	return len(p), nil
}

func readJournal(ctx context.Context, query agent.LogQuery, logs *agent.Logs) error {
	if len(query.Units) == 0 {
		return nil
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	output := &brim{stop: stop}
	args := []string{"journalctl", "--no-pager", "--quiet", "--all", "--output=json", "--output-fields=MESSAGE,SYSLOG_IDENTIFIER"}
	for _, unit := range query.Units {
		args = append(args, "--unit="+unit)
	}
	if query.After == nil {
		// One line at least, for its cursor.
		args, output.stop = append(args, "--lines="+strconv.Itoa(max(query.Lines, 1))), nil
	} else if logs.Next.Journal = query.After.Journal; logs.Next.Journal != "" {
		args = append(args, "--after-cursor="+logs.Next.Journal)
	}
	err := process.Run(reading, process.Command{Args: args, Output: output})
	// It fails, with "No data available", if every unit is a pattern that has matched nothing yet.
	if said := output.kept.String(); err != nil && !output.full && !strings.Contains(said, "No data available") {
		return fmt.Errorf("journalctl %w: %.200s", err, strings.TrimSpace(said))
	}
	logs.More = output.full
	for line := range bytes.Lines(output.kept.Bytes()) {
		var e entry
		if json.Unmarshal(line, &e) != nil || e.Cursor == "" {
			continue // a warning, or the line at which it was stopped
		}
		logs.Next.Journal = e.Cursor
		for text := range strings.Lines(textOf(e.Message)) {
			logs.Lines = append(logs.Lines, agent.LogLine{
				Time: time.UnixMicro(e.Microseconds), Source: cmp.Or(textOf(e.Program), "journal"), Text: strings.TrimRight(text, "\r\n"),
			})
		}
	}
	return nil
}
