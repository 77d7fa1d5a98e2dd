package xmpp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A scriptedServer takes a component's connections, and says only what a test makes it say.
// test/chat covers what a real server does.
type scriptedServer struct {
	*testing.T
	listener net.Listener
	socket   net.Conn
	reader   *bufio.Reader
}

func newScriptedServer(t *testing.T) *scriptedServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &scriptedServer{T: t, listener: listener}
}

func (s *scriptedServer) attach(handlers Handlers, quiet time.Duration) *Conn {
	c := New(Login{JID: "bot.example", Server: s.listener.Addr().String(), Component: true}, handlers)
	c.Quiet = quiet
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.Run(s.Context())
	}()
	s.Cleanup(func() { <-stopped })
	s.accept()
	s.handshake()
	if err := c.Await(s.Context()); err != nil {
		s.Fatal(err)
	}
	return c
}

func (s *scriptedServer) accept() {
	socket, err := s.listener.Accept()
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { socket.Close() })
	s.socket, s.reader = socket, bufio.NewReader(socket)
}

func (s *scriptedServer) handshake() {
	s.say(`<stream:stream xmlns='jabber:component:accept' xmlns:stream='http://etherx.jabber.org/streams' id='1'><handshake/>`)
}

func (s *scriptedServer) say(text string) { _, _ = s.socket.Write([]byte(text)) }

func (s *scriptedServer) hear(until string) string {
	var heard string
	for !strings.HasSuffix(heard, until) {
		more, err := s.reader.ReadString('>')
		if err != nil {
			s.Fatalf("no %s after %s: %v", until, heard, err)
		}
		heard += more
	}
	return heard
}

func execute(ctx context.Context, c *Conn) <-chan string {
	outcome := make(chan string, 1)
	go func() {
		answer, err := c.Execute(ctx, "asked@example/r", Command{Node: "n"})
		outcome <- fmt.Sprint(answer.Session, " ", err)
	}()
	return outcome
}

func TestOnlyTheAddressThatWasAskedCanAnswer(t *testing.T) {
	s := newScriptedServer(t)
	outcome := execute(t.Context(), s.attach(Handlers{}, time.Hour))
	id := regexp.MustCompile(` id="(\w+)"`).FindStringSubmatch(s.hear("</iq>"))[1]
	for i, from := range []string{
		`from='other@example/r'`,
		`from='other@example/r' xmlns:x='urn:x' x:from='asked@example/r'`,
		`from='asked@example/elsewhere'`,
		`from='Asked@Example/r'`,
	} {
		s.say(fmt.Sprintf(`<iq type='result' id='%s' %s><command xmlns='%s' sessionid='%d'/></iq>`, id, from, nsCommands, i))
	}
	if got := <-outcome; got != "3 <nil>" {
		t.Errorf("got %q; want the last answer", got)
	}
}

func TestALostConnectionFailsItsRequestsAndIsMadeAgain(t *testing.T) {
	s, connected := newScriptedServer(t), make(chan bool, 2)
	outcome := execute(t.Context(), s.attach(Handlers{Connected: func(context.Context) { connected <- true }}, time.Hour))
	s.hear("</iq>")
	s.say("</stream:stream>")
	if got := <-outcome; !strings.Contains(got, ErrDisconnected.Error()) {
		t.Errorf("got %q", got)
	}
	s.accept()
	s.handshake()
	<-connected
	<-connected
}

func TestASilentServerIsGivenUp(t *testing.T) {
	s, lost := newScriptedServer(t), make(chan error, 100)
	s.attach(Handlers{Disconnected: func(err error) { lost <- err }}, 2*time.Second)
	s.hear("</ping>")
	if err := <-lost; !strings.Contains(err.Error(), "has not answered") {
		t.Errorf("lost for %v", err)
	}
}

func TestAnEndlessStanzaEndsTheConnection(t *testing.T) {
	s, lost := newScriptedServer(t), make(chan error, 100)
	s.attach(Handlers{Disconnected: func(err error) { lost <- err }}, time.Hour)
	s.say("<message><body>" + strings.Repeat("x", maxIncoming+1<<20))
	if err := <-lost; !strings.Contains(err.Error(), "more than 8 MiB") {
		t.Errorf("lost for %v", err)
	}
}

func TestWrappedMessagesAreNotReadAndOrderIsKept(t *testing.T) {
	s, messages := newScriptedServer(t), make(chan Message, 200)
	s.attach(Handlers{Message: func(m Message) { messages <- m }}, time.Hour)
	s.say(`<unknown xmlns='urn:x'><message/></unknown><message from='a@example'><body xmlns='urn:x'>no</body>` +
		`<forwarded xmlns='urn:xmpp:forward:0'><message xmlns='jabber:client'><body>inner</body></message></forwarded></message>`)
	if m := <-messages; m.Body != "" || !m.Forwarded {
		t.Errorf("got %+v", m)
	}
	for i := range 100 {
		s.say(fmt.Sprintf("<message><body>%d</body></message>", i))
	}
	for i := range 100 {
		if m := <-messages; m.Body != fmt.Sprint(i) {
			t.Fatalf("message %d is %q", i, m.Body)
		}
	}
}

func TestWhatIsTooLargeIsNotSent(t *testing.T) {
	s, large := newScriptedServer(t), strings.Repeat("x", MaxStanza)
	c := s.attach(Handlers{Command: func(context.Context, JID, Command) (Command, error) {
		return Command{Notes: []Note{{Text: large}}}, nil
	}}, time.Hour)
	if _, err := c.Send(Message{To: "a@example", Body: large}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	s.say(`<iq type='set' id='1' from='a@example'><command xmlns='` + nsCommands + `' node='n'/></iq>`)
	if answer := s.hear("</iq>"); !strings.Contains(answer, "too large") || len(answer) > 1000 {
		t.Errorf("got %.1000s", answer)
	}
}

func TestNoPasswordIsSentWithoutTLS(t *testing.T) {
	s, failed := newScriptedServer(t), make(chan error)
	go func() {
		failed <- New(Login{JID: "a@example", Password: "p", Server: s.listener.Addr().String()}, Handlers{}).Connect(t.Context())
	}()
	s.accept()
	s.say(`<stream:stream xmlns:stream='http://etherx.jabber.org/streams'><stream:features>` +
		`<mechanisms xmlns='urn:ietf:params:xml:ns:xmpp-sasl'><mechanism>PLAIN</mechanism></mechanisms></stream:features>`)
	err := <-failed
	if sent, _ := s.reader.ReadString(0); err == nil || strings.Contains(sent, "<auth") {
		t.Errorf("got %v after sending %s", err, sent)
	}
}
