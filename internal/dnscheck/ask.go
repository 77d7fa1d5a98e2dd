package dnscheck

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

const answerTimeout = 3 * time.Second

// An answer is what one server says of a name. alias is the end of its chain of CNAME records.
type answer struct {
	addresses []netip.Addr
	alias     string
}

// askAll returns the answers that came, in the order of the servers, and the last failure.
func askAll(ctx context.Context, servers []netip.AddrPort, name string, kind dnsmessage.Type) (answers []answer, err error) {
	all, failures := make([]answer, len(servers)), make([]error, len(servers))
	var group sync.WaitGroup
	for i, server := range servers {
		group.Go(func() { all[i], failures[i] = ask(ctx, server, name, kind) })
	}
	group.Wait()
	for i, failure := range failures {
		if failure == nil {
			answers = append(answers, all[i])
		} else {
			err = failure
		}
	}
	return answers, err
}

// ask uses UDP alone: an answer that is too long for it has more than the one address that is wanted.
func ask(ctx context.Context, server netip.AddrPort, name string, kind dnsmessage.Type) (answer, error) {
	asked, err := dnsmessage.NewName(name + ".")
	if err != nil {
		return answer{}, err
	}
	query := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: uint16(rand.Uint32()), RecursionDesired: true},
		Questions: []dnsmessage.Question{{Name: asked, Type: kind, Class: dnsmessage.ClassINET}},
	}
	packet, err := query.Pack()
	if err != nil {
		return answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "udp", server.String())
	if err != nil {
		return answer{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	if _, err := conn.Write(packet); err != nil {
		return answer{}, err
	}
	for packet = make([]byte, 4096); ; {
		size, err := conn.Read(packet)
		if err != nil {
			return answer{}, err
		}
		var reply dnsmessage.Message
		if reply.Unpack(packet[:size]) == nil && reply.Response && reply.ID == query.ID {
			return read(&reply)
		}
	}
}

func read(reply *dnsmessage.Message) (a answer, err error) {
	switch {
	case reply.RCode != dnsmessage.RCodeSuccess && reply.RCode != dnsmessage.RCodeNameError:
		return a, fmt.Errorf("the reply is %s", strings.TrimPrefix(reply.RCode.String(), "RCode"))
	case len(reply.Answers) == 0 && (reply.Truncated || !reply.Authoritative && !reply.RecursionAvailable):
		return a, errors.New("the server does not know the zone")
	}
	for _, record := range reply.Answers {
		switch body := record.Body.(type) {
		case *dnsmessage.AResource:
			a.addresses = append(a.addresses, netip.AddrFrom4(body.A))
		case *dnsmessage.AAAAResource:
			a.addresses = append(a.addresses, netip.AddrFrom16(body.AAAA))
		case *dnsmessage.CNAMEResource:
			a.alias = strings.ToLower(strings.TrimSuffix(body.CNAME.String(), "."))
		}
	}
	return a, nil
}
