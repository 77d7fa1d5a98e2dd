// Package dnstest is a name server on the loopback interface, for tests.
package dnstest

import (
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// A Server has authority over every name, and follows no CNAME record.
type Server struct {
	Address netip.AddrPort

	mu      sync.Mutex
	records map[string][]string
	asked   int
}

// Start returns a server that runs until the test ends.
func Start(t *testing.T) *Server {
	t.Helper()
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	s := &Server{Address: netip.MustParseAddrPort(conn.LocalAddr().String()), records: map[string][]string{}}
	go func() {
		for packet := make([]byte, 4096); ; {
			size, from, err := conn.ReadFromUDP(packet)
			if err != nil {
				return
			}
			var query dnsmessage.Message
			if query.Unpack(packet[:size]) == nil && len(query.Questions) == 1 {
				if reply, err := s.answer(&query).Pack(); err == nil {
					_, _ = conn.WriteToUDP(reply, from)
				}
			}
		}
	}()
	return s
}

// Set replaces a name's records. Each is an IP address, "CNAME NAME" or "NS NAME".
func (s *Server) Set(name string, records ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[name] = records
}

// Asked counts the questions so far.
func (s *Server) Asked() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked
}

func (s *Server) answer(query *dnsmessage.Message) *dnsmessage.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked++
	question := query.Questions[0]
	reply := &dnsmessage.Message{Header: dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true}, Questions: query.Questions}
	records := s.records[strings.TrimSuffix(question.Name.String(), ".")]
	if len(records) == 0 {
		reply.RCode = dnsmessage.RCodeNameError
	}
	for _, record := range records {
		var body dnsmessage.ResourceBody
		kind, target, _ := strings.Cut(record, " ")
		switch address, _ := netip.ParseAddr(record); {
		case kind == "CNAME":
			body = &dnsmessage.CNAMEResource{CNAME: dnsmessage.MustNewName(target + ".")}
		case kind == "NS" && question.Type == dnsmessage.TypeNS:
			body = &dnsmessage.NSResource{NS: dnsmessage.MustNewName(target + ".")}
		case address.Is4() && question.Type == dnsmessage.TypeA:
			body = &dnsmessage.AResource{A: address.As4()}
		case address.Is6() && question.Type == dnsmessage.TypeAAAA:
			body = &dnsmessage.AAAAResource{AAAA: address.As16()}
		default:
			continue
		}
		reply.Answers = append(reply.Answers, dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET}, Body: body})
	}
	return reply
}
