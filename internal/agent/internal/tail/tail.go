// Package tail reads the ends of logs, from the journal and from files, and what is added to them.
package tail

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
)

// batch bounds, in bytes, what one source adds to an answer.
const batch = 1 << 20

// Read answers a query, oldest line first. Each text is passed through clean.
func Read(ctx context.Context, query agent.LogQuery, clean func(string) string) (agent.Logs, error) {
	var logs agent.Logs
	if err := readJournal(ctx, query, &logs); err != nil {
		return logs, err
	}
	if err := readFiles(query, &logs); err != nil {
		return logs, err
	}
	slices.SortStableFunc(logs.Lines, func(a, b agent.LogLine) int { return a.Time.Compare(b.Time) })
	if query.After == nil {
		logs.Lines = logs.Lines[max(len(logs.Lines)-query.Lines, 0):]
	}
	for i := range logs.Lines {
		logs.Lines[i].Text = clean(logs.Lines[i].Text)
	}
	return logs, nil
}
