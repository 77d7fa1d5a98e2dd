package local

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// Dial returns a TCP connection that the supervisor opened inside the machines' network.
func (p *Provider) Dial(ctx context.Context, machine launcher.Machine, port int) (net.Conn, error) {
	answer, err := p.askAboutPort(ctx, protocol.Dial, machine, port)
	if err != nil {
		return nil, err
	}
	defer answer.File.Close()
	return net.FileConn(answer.File)
}

// Expose forwards a port of the host's loopback to a machine.
func (p *Provider) Expose(ctx context.Context, machine launcher.Machine, port int) (string, error) {
	answer, err := p.askAboutPort(ctx, protocol.Expose, machine, port)
	return answer.Endpoint, err
}

// Conceal undoes Expose. Connections that are open stay so.
func (p *Provider) Conceal(ctx context.Context, machine launcher.Machine, port int) error {
	if folder, err := p.folder(machine.Deployment); err == nil && !exists(folder) {
		return nil
	}
	_, err := p.askAboutPort(ctx, protocol.Conceal, machine, port)
	return err
}

func (p *Provider) askAboutPort(ctx context.Context, verb protocol.Verb, machine launcher.Machine, port int) (protocol.Answer, error) {
	var answer protocol.Answer
	request := protocol.Request{Verb: verb, Machine: machine.Name, Port: port}
	folder, err := p.folder(machine.Deployment)
	switch {
	case err != nil:
	case verb == protocol.Expose:
		answer, err = expose(ctx, folder, request)
	default:
		answer, err = folder.Call(ctx, request, nil)
	}
	return answer, explain(err, fmt.Sprintf("%s port %d of %s", verb, port, machine.Name))
}

// Forward lets a deployment's machines reach a host and port that this host reaches, for as long as
// the deployment exists. It returns the host and port at which they do.
func (p *Provider) Forward(ctx context.Context, deployment, address string) (string, error) {
	var answer protocol.Answer
	host, port, err := net.SplitHostPort(address)
	request := protocol.Request{Verb: protocol.Forward, Host: host}
	if err == nil {
		request.Port, err = strconv.Atoi(port)
	}
	folder, folderErr := p.folder(deployment)
	if err = cmp.Or(err, folderErr); err == nil {
		answer, err = p.insist(ctx, folder, request, nil)
	}
	return answer.Endpoint, explain(err, "let the machines reach "+address)
}
