package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/live"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/progress"
)

// giveWay fails if another run holds the deployment. A person is first offered to watch that run.
func (s *session) giveWay(ctx context.Context, name string, unattended bool) error {
	err := s.controller.CheckIdle(ctx, name)
	busy, held := errors.AsType[*assistant.Busy](err)
	if !held || unattended || s.json || !s.CanAsk() {
		return err
	}
	s.Err.Print(text.Plain(busy.Error() + ".").Wrap(s.Err.Width())...)
	if err := s.confirm(ctx, "Watch that run? Ctrl-C will not stop it.", true); err != nil {
		return err
	}
	watching, leave := context.WithCancel(ctx)
	defer leave()
	var state progress.Run
	if events := s.controller.Follow(watching, busy.Run.ID, 0); s.CanAnimate() {
		err = live.Watch(ctx, s.Streams, &state, events, s.notices, leave)
	} else {
		err = s.narrate(&state, events)
	}
	if watching.Err() != nil {
		return busy
	} else if err != nil {
		return err
	}
	return &failure{
		Code: "busy", Exit: exitFailed, Message: fmt.Sprintf("that run has ended (%s), and this command changed nothing", state.State),
		Advice: []string{"Run it again to see what is left to do."},
	}
}
