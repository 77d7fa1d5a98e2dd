package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/process"
)

func (s scripts) measure(ctx context.Context, reading agent.Reading) agent.Measure {
	ctx, cancel := context.WithTimeoutCause(ctx, surveyPatience, fmt.Errorf("no answer in %s", surveyPatience))
	defer cancel()
	var last string
	err := s.run(ctx, reading.Run, func(line string) { last = cmp.Or(strings.TrimSpace(line), last) })
	exit, exited := errors.AsType[*process.ExitError](err)
	switch {
	case err == nil:
		return agent.Measure{Level: agent.Fine, Text: s.log.Clean(last)}
	case exited && (exit.Status() == int(agent.Warning) || exit.Status() == int(agent.Trouble)):
		return agent.Measure{Level: agent.Level(exit.Status()), Text: s.log.Clean(cmp.Or(last, err.Error()))}
	}
	return agent.Measure{Level: agent.Unknown, Text: s.log.Clean(strings.TrimSuffix(err.Error()+": "+last, ": "))}
}
