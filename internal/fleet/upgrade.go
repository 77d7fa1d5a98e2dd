package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

const (
	mostUpgrades = 3
	// returnTime is how long an agent that was just there may take to be present again.
	returnTime = 3 * time.Minute
)

// DialUpToDate is as Dial, but first replaces an agent that runs any other program.
func (f *Fleet) DialUpToDate(ctx context.Context, machine string, p Program, waiting func(cause string)) (*Link, error) {
	for upgrades := 0; ; upgrades++ {
		dialling, cancel := context.WithTimeout(ctx, returnTime)
		link, err := f.Dial(dialling, machine, waiting)
		cancel()
		if err != nil || link.Build() == p.hash() {
			return link, err
		}
		if upgrades == mostUpgrades {
			err := fmt.Errorf("the agent is still of another build after it was replaced; see whether another version of Lipari is using %s", machine)
			return nil, errors.Join(err, link.Close())
		}
		waiting("replacing the agent with this Lipari's")
		if err := link.upgrade(ctx, p); err != nil {
			return nil, fmt.Errorf("cannot replace the agent: %w", err)
		}
	}
}

// upgrade replaces the program of a link's agent, and returns once the old one has gone. Tasks that
// are running finish first.
func (l *Link) upgrade(ctx context.Context, p Program) error {
	defer l.Close()
	client := agent.NewClient(l)
	blob, err := client.Upload(ctx, p.Content)
	if err != nil {
		return err
	}
	// The restart is asked for outright, in case an earlier attempt got as far as the file.
	result, err := client.Run(ctx, agent.Task{Key: "upgrade-" + rand.Text(), Timeout: 5 * time.Minute, Actions: []agent.Action{
		{File: &agent.File{Path: programPath, Blob: blob, Permissions: agent.Permissions{Mode: 0o700}}},
		{Run: &agent.Script{Name: "restart the agent", Text: "systemctl restart " + unit}},
	}}, nil)
	if err == nil && result.Error != "" {
		return errors.New(result.Error)
	}
	return ctx.Err() // Any other error is the restart itself, which cuts the link.
}
