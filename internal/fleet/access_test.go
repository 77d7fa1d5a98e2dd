package fleet_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

func (r rig) account(t *testing.T, m *machine, jid xmpp.JID) xmpp.Login {
	t.Helper()
	password := secret.Generate(20)
	must(t, r.server(t).SetAccount(patient(t), string(jid), password))
	return m.login(t, jid, password.Reveal())
}

func request(text string) xmpp.Command {
	return xmpp.Command{Node: xmpplink.Node, Form: &xmpp.Form{Type: "submit", Fields: []xmpp.Field{{Var: "message", Values: []string{text}}}}}
}

func startRequest(t *testing.T) xmpp.Command {
	t.Helper()
	question, err := json.Marshal(task("true", nil))
	must(t, err)
	text, err := json.Marshal(agent.Request{Version: agent.ProtocolVersion, Exchange: "1", Operation: "start", Data: question})
	must(t, err)
	return request(string(text))
}

func TestAnAgentObeysOnlyItsController(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m, other, server := r.boot(t, "m1"), r.boot(t, "m2"), r.server(t)
	client := r.dial(t, m)
	r.dial(t, other)
	address := m.Machine.With(xmpplink.Resource)
	for who, login := range map[string]xmpp.Login{
		"a person":                            r.account(t, m, xmpp.JID("viewer@"+server.Domain())),
		"a person with the controller's name": r.account(t, m, xmpp.JID(r.Deployment+"@"+server.Domain())),
		"another deployment's controller":     r.account(t, m, xmpp.JID("other@"+server.MachineDomain())),
		"another machine":                     m.login(t, other.Machine, other.credential(t)),
	} {
		must(t, xmpplink.Visit(patient(t), login, func(ctx context.Context, conn *xmpp.Conn) error {
			_, err := conn.Execute(ctx, address, startRequest(t))
			if pingErr := conn.Ping(ctx, address); !xmpp.Is(err, xmpp.ServiceUnavailable) || !xmpp.Is(pingErr, xmpp.ServiceUnavailable) {
				t.Errorf("%s got %v for a task and %v for a ping", who, err, pingErr)
			}
			return nil
		}))
	}
	succeed(t, client)
	if tasks, _ := os.ReadDir(filepath.Join(m.state, "tasks")); len(tasks) != 1 {
		t.Errorf("the agent has %d tasks; want only the controller's", len(tasks))
	}
}

// A rawClient writes stanzas as they are given.
type rawClient struct {
	t      *testing.T
	conn   net.Conn
	reader *bufio.Reader
}

func newRawClient(t *testing.T, login xmpp.Login) *rawClient {
	t.Helper()
	conn, err := net.Dial("tcp", login.Server)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	header := fmt.Sprintf(`<stream:stream xmlns="jabber:client" xmlns:stream="http://etherx.jabber.org/streams" version="1.0" to="%s">`, login.JID.Domain())
	c := &rawClient{t, conn, bufio.NewReader(conn)}
	if features := c.say(header, "</stream:features>"); strings.Contains(features, "mechanism") {
		t.Errorf("the server offers a login without TLS: %s", features)
	}
	c.say(`<starttls xmlns="urn:ietf:params:xml:ns:xmpp-tls"/>`, "<proceed")
	c.conn = tls.Client(conn, &tls.Config{RootCAs: login.RootCAs, ServerName: string(login.JID.Domain())})
	c.reader = bufio.NewReader(c.conn)
	c.say(header, "</stream:features>")
	plain := base64.StdEncoding.EncodeToString([]byte("\x00" + login.JID.Local() + "\x00" + login.Password))
	c.say(`<auth xmlns="urn:ietf:params:xml:ns:xmpp-sasl" mechanism="PLAIN">`+plain+`</auth>`, "<success")
	c.say(header, "</stream:features>")
	c.say(`<iq type="set" id="bind"><bind xmlns="urn:ietf:params:xml:ns:xmpp-bind"><resource>`+login.JID.Resource()+`</resource></bind></iq>`, "</iq>")
	return c
}

// say returns what was read, to the end of the tag that holds the cue.
func (c *rawClient) say(text, cue string) (heard string) {
	c.t.Helper()
	_, err := c.conn.Write([]byte(text))
	for err == nil && !strings.Contains(heard, cue) {
		var tag string
		tag, err = c.reader.ReadString('>')
		heard += tag
	}
	if err != nil {
		c.t.Fatalf("%v before %q, after %.500q", err, cue, heard)
	}
	return heard
}

func TestOddStanzasLeaveTheAgentAnswering(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m := r.order(t, "m1")
	// This agent's controller is one whose stanzas the test can write.
	controller := r.account(t, m, xmpp.JID("raw@"+r.server(t).MachineDomain()))
	m.Controller = controller.JID
	data, err := json.Marshal(m.Enrolment)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(m.state, "enrolment.json"), data, 0o600))
	m.start(t)
	proper := xmpplink.NewController(controller)
	defer proper.Close()
	link, err := proper.Dial(patient(t), m.Machine, func(string) {})
	must(t, err)

	controller.JID = controller.JID.With("raw")
	raw, to := newRawClient(t, controller), m.Machine.With(xmpplink.Resource)
	command := func(value string) string {
		return `<command xmlns="http://jabber.org/protocol/commands" node="` + xmpplink.Node +
			`"><x xmlns="jabber:x:data" type="submit"><field var="message"><value>` + value + `</value></field></x></command>`
	}
	for _, payload := range []string{
		`<forwarded xmlns="urn:xmpp:forward:0"><message xmlns="jabber:client"><body>hello</body></message></forwarded>`,
		`<forwarded xmlns="urn:xmpp:forward:0"><iq xmlns="jabber:client" type="set" id="inner">` + command("{}") + `</iq></forwarded>`,
		`<command xmlns="http://jabber.org/protocol/commands"/>`,
		`<deep xmlns="urn:example">` + strings.Repeat("<a>", 500) + strings.Repeat("</a>", 500) + `</deep>`,
		command("not JSON"),
		command(`{"offset": "far"}`),
		command(strings.Repeat("x", 200<<10)),
		// The server's escaping makes this six times the size on its way to the agent.
		command(strings.Repeat(`"`, 200<<10)),
	} {
		raw.say(fmt.Sprintf(`<message to="%s">%s</message><presence to="%[1]s" type="subscribed">%[2]s</presence>`, to, payload), "")
		raw.say(fmt.Sprintf(`<iq type="set" id="odd" to="%s">%s</iq>`, to, payload), "</error>")
		// The link would have failed had the agent lost its connection.
		succeed(t, agent.NewClient(link))
	}
}

func TestAResultIsTakenOnlyFromTheMachineThatWasAsked(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	asked, other := r.order(t, "m1"), r.order(t, "m2")
	askedRaw := newRawClient(t, asked.login(t, asked.Machine.With(xmpplink.Resource), asked.Token))
	otherRaw := newRawClient(t, other.login(t, other.Machine.With(xmpplink.Resource), other.Token))
	outcome := make(chan string, 1)
	go func() {
		link, err := r.Dial(patient(t), asked.name, func(string) {})
		if err != nil {
			outcome <- err.Error()
			return
		}
		response, err := link.Call(patient(t), agent.Request{})
		outcome <- fmt.Sprint(response.Error, " ", err, link.Close())
	}()
	controller := attribute(askedRaw.say("", "<presence"), "<presence", "from")
	id := attribute(askedRaw.say(`<presence to="`+controller+`"/>`, "<iq"), "<iq", "id")
	answer := func(text string) string {
		return fmt.Sprintf(`<iq type="result" id="%s" to="%s"><command xmlns="http://jabber.org/protocol/commands" status="completed">`+
			`<x xmlns="jabber:x:data" type="result"><field var="message"><value>{"error": "%s"}</value></field></x></command></iq>`, id, controller, text)
	}
	// The controller's answer to the ping shows that it has read what came before.
	otherRaw.say(answer("from m2")+`<iq type="get" id="sync" to="`+controller+`"><ping xmlns="urn:xmpp:ping"/></iq>`, "sync")
	askedRaw.say(answer("from m1"), "")
	if got := <-outcome; got != "from m1 <nil> <nil>" {
		t.Errorf("the call gave %q", got)
	}
}

// attribute reads from the last tag of a kind, as Prosody writes it.
func attribute(text, tag, name string) string {
	_, value, _ := strings.Cut(text[strings.LastIndex(text, tag):], " "+name+"='")
	value, _, _ = strings.Cut(value, "'")
	return value
}
