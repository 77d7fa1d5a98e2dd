package chat

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// A node is an ad-hoc command.
type node struct {
	name, title string
	role        role
	// needs is the field that must be filled in before it can run, or "".
	needs string
	run   func(c *call, ctx context.Context, value string) (xmpp.Command, error)
}

var nodes = []node{
	{"deploy", "Deploy something new", operator, "", (*call).deploy},
	{"catalog", "Show the catalog", viewer, "", (*call).catalog},
	{"deployments", "List the deployments", viewer, "", (*call).list},
	{"status", "Check a deployment", viewer, nameField, (*call).status},
	{"change", "Change a deployment", operator, nameField, (*call).change},
	{"graph", "Draw a deployment", viewer, nameField, (*call).graph},
	{"logs", "Show a deployment's last run", viewer, nameField, (*call).logs},
	{"why", "Explain a deployment's cost", viewer, nameField, (*call).why},
	{"down", "Remove a deployment", operator, nameField, (*call).down},
	{"design", "Deploy a design file", operator, designField, (*call).design},
}

func (s *service) describe(from xmpp.JID) (xmpp.Description, bool) {
	role, description := s.roleOf(from), xmpp.Description{Name: "Lipari"}
	for _, n := range nodes {
		if role >= n.role {
			description.Commands = append(description.Commands, xmpp.Item{Node: n.name, Name: n.title})
		}
	}
	return description, role != stranger
}

// A call is one stage of an ad-hoc command, and the dialogue that it falls in.
type call struct {
	*service
	from     xmpp.JID
	at       time.Time
	node     node
	request  xmpp.Command
	dialogue *dialogue.Dialogue
}

func (s *service) command(ctx context.Context, from xmpp.JID, request xmpp.Command) (xmpp.Command, error) {
	role, at := s.roleOf(from), slices.IndexFunc(nodes, func(n node) bool { return n.name == request.Node })
	switch {
	case role == stranger:
		return xmpp.Command{}, &xmpp.Error{Condition: xmpp.ServiceUnavailable}
	case at < 0:
		return xmpp.Command{}, &xmpp.Error{Condition: xmpp.ItemNotFound, Text: "there is no such command"}
	case role < nodes[at].role:
		return xmpp.Command{}, &xmpp.Error{Condition: xmpp.Forbidden, Text: viewersOnlyLook}
	}
	c := &call{service: s, from: from, at: time.Now(), node: nodes[at], request: request}
	p := s.person(from)
	p.turn.Lock()
	defer p.turn.Unlock()
	if err := c.open(); err != nil {
		return xmpp.Command{}, err
	}
	ctx = actingFor(ctx, from)
	answer, err := c.advance(ctx)
	if err != nil {
		answer = xmpp.Command{Status: xmpp.Completed, Notes: []xmpp.Note{{Type: "error", Text: wording.Fit(wording.Problem(err))}}}
	}
	// After an error the draft stays, for "resume" in plain chat.
	if err == nil && answer.Status != xmpp.Executing && (request.Session != "" || c.dialogue.Begun()) {
		s.note("cannot end a dialogue", c.dialogue.End(ctx))
	}
	answer.Session = c.dialogue.Session
	return answer, nil
}

// open finds the call's dialogue. Someone else's session is refused as one that does not exist.
func (c *call) open() (err error) {
	if !slices.Contains([]xmpp.Action{"", xmpp.Execute, xmpp.Next, xmpp.Previous, xmpp.Complete, xmpp.Cancel}, c.request.Action) {
		return &xmpp.Error{Condition: xmpp.BadRequest, Specific: "malformed-action"}
	}
	if c.request.Session == "" {
		c.dialogue = dialogue.New(c.Assistant, c.from, rand.Text(), c.node.name)
		return nil
	}
	if c.dialogue, err = dialogue.Find(c.Assistant, c.from, c.request.Session); err == nil && c.dialogue.Node != c.node.name {
		return &xmpp.Error{Condition: xmpp.BadRequest, Specific: "bad-sessionid", Text: "you have no such session; start the command again"}
	}
	return err
}

func (c *call) advance(ctx context.Context) (xmpp.Command, error) {
	switch {
	case c.request.Action == xmpp.Cancel || c.request.Form != nil && c.request.Form.Type == "cancel":
		return xmpp.Command{Status: xmpp.Canceled, Notes: []xmpp.Note{{Type: "info", Text: cancelled}}}, nil
	case c.dialogue.Begun():
		return c.proceed(ctx)
	case c.node.needs == "":
		return c.node.run(c, ctx, "")
	}
	value := c.request.Form.Value(c.node.needs)
	if strings.TrimSpace(value) == "" {
		return c.askSubject(ctx, nil)
	}
	if c.node.needs == nameField {
		value = strings.ToLower(strings.TrimSpace(value))
	}
	answer, err := c.node.run(c, ctx, value)
	if err != nil && c.request.Session != "" && !c.dialogue.Begun() {
		return c.askSubject(ctx, err)
	}
	return answer, err
}

// askSubject asks for the field that the command needs. A design that was refused is not sent back,
// since it may spell out a secret.
func (c *call) askSubject(ctx context.Context, problem error) (xmpp.Command, error) {
	field := xmpp.Field{Var: designField, Type: xmpp.TextMulti, Label: "The design file", Required: required}
	if c.node.needs == nameField {
		names, err := c.Assistant.Names(ctx)
		if err != nil || len(names) == 0 {
			return result(wording.Statuses(nil)), err
		}
		field = xmpp.Field{Var: nameField, Type: xmpp.ListSingle, Label: "Which deployment?", Required: required, Values: names[:1]}
		for _, name := range names {
			field.Options = append(field.Options, xmpp.Option{Label: name, Value: name})
		}
	}
	action := xmpp.Next
	if c.node.role == viewer {
		action = xmpp.Complete
	}
	return asking(&xmpp.Form{Title: c.node.title, Fields: []xmpp.Field{field}}, xmpp.Allow(action), problem), c.dialogue.Save(ctx)
}
