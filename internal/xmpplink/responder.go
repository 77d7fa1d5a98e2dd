package xmpplink

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// A Responder is an agent's end.
type Responder struct {
	Enrolment Enrolment
	Password  string
	// Build is the SHA-256 of the agent's program, which its presence tells the controller.
	Build  string
	Handle func(context.Context, agent.Request) agent.Response
	// Report is told nil at each login, and why a connection ended or could not be made.
	Report func(error)
}

// Run answers the controller, over as many connections as it takes, until ctx ends.
func (r Responder) Run(ctx context.Context) error {
	login, err := Login(r.Enrolment.Machine.With(Resource), r.Password, r.Enrolment.Server, r.Enrolment.Authority)
	if err != nil {
		return err
	}
	var conn *xmpp.Conn
	conn = xmpp.New(login, xmpp.Handlers{
		Connected:    func(context.Context) { r.Report(nil) },
		Disconnected: r.Report,
		Presence:     func(p xmpp.Presence) { r.greet(conn, p) },
		Command:      r.answer,
		Describe: func(from xmpp.JID) (xmpp.Description, bool) {
			return xmpp.Description{Name: "Lipari agent", Commands: []xmpp.Item{{Node: Node, Name: "Take a request"}}}, r.obeys(from)
		},
	})
	conn.Run(ctx)
	return nil
}

// obeys accepts any resource, since each process of the controller has its own.
func (r Responder) obeys(from xmpp.JID) bool { return from.Bare() == r.Enrolment.Controller }

// greet returns a controller's presence. The server then tells that controller, and nobody else, when
// the agent's connection ends; and forgets a controller that has gone.
func (r Responder) greet(conn *xmpp.Conn, p xmpp.Presence) {
	if r.obeys(p.From) && (p.Type == xmpp.Available || p.Type == xmpp.Unavailable) {
		_ = conn.SendPresence(xmpp.Presence{To: p.From, Type: p.Type, Status: r.Build}) // The controller asks again.
	}
}

func (r Responder) answer(ctx context.Context, from xmpp.JID, command xmpp.Command) (xmpp.Command, error) {
	if !r.obeys(from) {
		return xmpp.Command{}, &xmpp.Error{Condition: xmpp.ServiceUnavailable}
	}
	if command.Node != Node {
		return xmpp.Command{}, &xmpp.Error{Condition: xmpp.ItemNotFound}
	}
	request, err := decode[agent.Request](command.Form)
	if err != nil {
		return xmpp.Command{}, &xmpp.Error{Condition: xmpp.BadRequest, Text: "the agent cannot read the request: " + err.Error()}
	}
	form, err := encode("result", r.Handle(ctx, request))
	return xmpp.Command{Node: Node, Session: command.Session, Status: xmpp.Completed, Form: form}, err
}
