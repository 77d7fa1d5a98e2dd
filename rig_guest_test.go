package lipari_test

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v4"
	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

// A guest stands in for a machine, on loopback. Its SSH server is real and has the account and keys of
// its user data, but it runs nothing: it answers for the agent, and keeps the files that it is sent.
type guest struct {
	listener      net.Listener
	user, userKey string

	mutex            sync.Mutex
	hostKey, nextKey string
	agent            string
	files            map[string]string
	results          map[string]agent.Result
}

func newGuest(t *testing.T, userData []byte) *guest {
	var config struct {
		Users []struct {
			Name string
			Keys []string `yaml:"ssh_authorized_keys"`
		}
		HostKeys map[string]string `yaml:"ssh_keys"`
	}
	must(0, yaml.Unmarshal(userData, &config))
	g := &guest{
		listener: must(net.Listen("tcp", "127.0.0.1:0")), user: config.Users[0].Name, userKey: config.Users[0].Keys[0],
		hostKey: config.HostKeys["ed25519_private"], files: map[string]string{}, results: map[string]agent.Result{},
	}
	t.Cleanup(func() { _ = g.listener.Close() })
	go func() {
		for {
			socket, err := g.listener.Accept()
			if err != nil {
				return
			}
			go g.serve(socket)
		}
	}()
	return g
}

func (g *guest) serve(socket net.Conn) {
	defer socket.Close()
	config := &ssh.ServerConfig{PublicKeyCallback: func(c ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if c.User() != g.user || !strings.HasPrefix(g.userKey, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))) {
			return nil, errors.New("unknown user or key")
		}
		return &ssh.Permissions{}, nil
	}}
	g.mutex.Lock()
	config.AddHostKey(must(ssh.ParsePrivateKey([]byte(g.hostKey))))
	g.mutex.Unlock()
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		if channel, requests, err := offer.Accept(); err == nil {
			if request := <-requests; request != nil && request.Reply(true, nil) == nil {
				go ssh.DiscardRequests(requests)
				go g.session(channel)
			}
		}
	}
}

type frame[Message agent.Request | agent.Response] struct {
	Tag     uint64  `json:"tag"`
	Message Message `json:"message"`
}

func (g *guest) session(channel ssh.Channel) {
	defer channel.Close()
	input, program := bufio.NewReader(channel), make([]byte, len(agentProgram))
	fmt.Fprint(channel, "lipari-agent: root\nlipari-agent: send\n")
	if _, err := io.ReadFull(input, program); err != nil {
		return
	}
	g.mutex.Lock()
	g.agent = string(program)
	g.mutex.Unlock()
	fmt.Fprint(channel, "lipari-agent: ready\n")
	for requests := json.NewDecoder(input); ; {
		var asked frame[agent.Request]
		if requests.Decode(&asked) != nil {
			return
		}
		response := agent.Response{Version: agent.ProtocolVersion, Data: g.answer(asked.Message)}
		if json.NewEncoder(channel).Encode(frame[agent.Response]{asked.Tag, response}) != nil {
			return
		}
	}
}

func (g *guest) answer(request agent.Request) []byte {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	switch request.Operation {
	case "start", "poll":
		var task agent.Task // a poll has only the key
		must(0, json.Unmarshal(request.Data, &task))
		if request.Operation == "start" {
			g.results[task.Key] = g.perform(task)
		}
		return must(json.Marshal(map[string]agent.Result{"result": g.results[task.Key]}))
	case "survey":
		var survey agent.Survey
		must(0, json.Unmarshal(request.Data, &survey))
		findings := agent.Findings{Faults: make([]string, len(survey.Checks))}
		for _, path := range survey.Files {
			findings.Hashes = append(findings.Hashes, fmt.Sprintf("%x", sha256.Sum256([]byte(g.files[path]))))
		}
		return must(json.Marshal(findings))
	}
	return []byte("{}")
}

func (g *guest) perform(task agent.Task) agent.Result {
	for _, action := range task.Actions {
		switch {
		case action.File != nil:
			g.files[action.File.Path] = string(action.File.Content)
		case action.Run == nil || action.Run.Env["PLANTED"] == "":
		case g.nextKey == "":
			private, public, err := sshlink.NewKey()
			g.nextKey = string(must(private, err))
			return agent.Result{Outputs: map[string]string{"key": public}}
		default:
			g.hostKey = g.nextKey
		}
	}
	return agent.Result{}
}
