package chat

import (
	"context"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/picture"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

func (s *service) reasonsOf(ctx context.Context, name string) (string, error) {
	request, err := s.Assistant.Design(ctx, name)
	if err != nil {
		return "", err
	}
	return s.reasons(ctx, request.Design)
}

func (s *service) reasons(ctx context.Context, d *design.Design) (string, error) {
	reasons, err := s.Assistant.Reasons(ctx, d)
	return wording.Reasons(reasons), err
}

func (s *service) deployments(ctx context.Context) ([]*report.Status, error) {
	names, err := s.Assistant.Names(ctx)
	var all []*report.Status
	for _, name := range names {
		status, err := s.Assistant.Recorded(ctx, name)
		if err != nil {
			return nil, err
		}
		all = append(all, status)
	}
	return all, err
}

func (s *service) lastRun(ctx context.Context, name string) (report.Run, error) {
	runs, err := s.Assistant.Runs(ctx, name)
	if err != nil {
		return report.Run{}, err
	}
	if len(runs) == 0 {
		return report.Run{}, fmt.Errorf("%s has had no run", name)
	}
	return runs[len(runs)-1], nil
}

func (s *service) log(ctx context.Context, name string) (string, error) {
	run, err := s.lastRun(ctx, name)
	if err != nil {
		return "", err
	}
	events, err := s.Assistant.Events(ctx, run.ID, 0)
	return wording.Log(run, events), err
}

// draw returns a deployment's picture as text, and as a URL too if the server takes uploads.
func (s *service) draw(ctx context.Context, name string) (url, text string, err error) {
	status, err := s.Assistant.Recorded(ctx, name)
	if err != nil {
		return "", "", err
	}
	in := picture.FromStatus(status)
	server := s.Login.JID.Domain()
	if _, parent, found := strings.Cut(string(server), "."); found && s.Login.Component {
		server = xmpp.JID(parent)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	url, err = s.conn.Upload(ctx, server, xmpp.File{Name: status.Name + ".svg", MediaType: "image/svg+xml", Data: picture.Standalone(in)})
	s.note("a picture goes as text", err)
	return url, strings.TrimSpace(picture.Text(in)), nil
}
