package providertest

import (
	"crypto/ed25519"
	"encoding/pem"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// NewOrder returns an order for a Debian 12 machine, with keys of its own.
func NewOrder(t *testing.T, deployment, name, offer, group string) launcher.Order {
	t.Helper()
	return launcher.Order{
		Deployment: deployment, Name: name, Offer: offer, Group: group, System: "debian-12",
		AuthorizedKey: newKeyPair(t).Public, OneTimeHostKey: newKeyPair(t),
	}
}

func newKeyPair(t *testing.T) launcher.KeyPair {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	must(t, err)
	key, err := ssh.NewPublicKey(public)
	must(t, err)
	return launcher.KeyPair{Private: string(pem.EncodeToMemory(block)), Public: strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))}
}

// order spreads machines over the offer's zones, and takes no owned offer twice.
func (s *suite) order(t *testing.T, deployment, name, group string) launcher.Order {
	t.Helper()
	taken := map[string]bool{}
	for _, order := range s.orders {
		taken[order.Offer] = true
	}
	i := slices.IndexFunc(s.offers, func(o launcher.Offer) bool {
		return (s.Offer == "" || o.Name == s.Offer) && (!o.Owned || !taken[o.Name])
	})
	if i < 0 {
		t.Fatalf("no offer is left for machine %s", name)
	}
	offer := s.offers[i]
	order := NewOrder(t, deployment, name, offer.Name, group)
	order.System = offer.Systems[0]
	if len(offer.Zones) > 0 {
		order.Zone = offer.Zones[len(s.orders)%len(offer.Zones)]
	}
	s.orders[deployment+name] = order
	return order
}

var sshFromAnywhere = launcher.Rule{First: 22, Last: 22, FromRange: "0.0.0.0/0"}

// twoTiers has groups that refer to each other, which must be made before their rules and removed after.
func twoTiers() []launcher.Group {
	return []launcher.Group{
		{Name: "front", Machines: []string{"m1"}, Rules: []launcher.Rule{
			sshFromAnywhere,
			{First: 80, Last: 80, FromRange: "0.0.0.0/0"},
			{First: 8080, Last: 8080, FromRange: "192.0.2.0/24"},
			{First: 9000, Last: 9010, FromGroup: "back"},
		}},
		{Name: "back", Machines: []string{"m2"}, Rules: []launcher.Rule{
			sshFromAnywhere,
			{First: 3306, Last: 3306, FromGroup: "front"},
			{First: 4567, Last: 4568, FromGroup: "back"},
		}},
	}
}

func oneTier(machines ...string) []launcher.Group {
	return []launcher.Group{{Name: "front", Machines: machines, Rules: []launcher.Rule{
		sshFromAnywhere, {First: 80, Last: 80, FromRange: "0.0.0.0/0"},
	}}}
}
