package local

import (
	"context"
	"net/netip"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/jsonfile"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

const loopback = "127.0.0.1"

var _ launcher.Addresser = (*Provider)(nil)

// A stableAddress is ports of the host's loopback that lead to whichever machine has it.
type stableAddress struct {
	Machine string `json:"machine"`
	// Ports gives the host's port for each of the machine's.
	Ports map[int]int `json:"ports"`
}

func addressesOf(folder protocol.Folder) jsonfile.File[map[string]*stableAddress] {
	return jsonfile.At[map[string]*stableAddress](filepath.Join(string(folder), "addresses.json"))
}

// AddressOffer is of forwarded ports, which cost nothing.
func (*Provider) AddressOffer(context.Context) (launcher.AddressOffer, error) {
	return launcher.AddressOffer{Kind: "forwarded port", Forwarded: true}, nil
}

// Attach frees the address's ports, which Expose then gives to the machine.
func (p *Provider) Attach(ctx context.Context, order launcher.AddressOrder, _ func(string)) (string, error) {
	folder, err := p.folder(order.Deployment)
	if err != nil {
		return "", err
	}
	addresses, err := addressesOf(folder).Read()
	if err != nil {
		return "", err
	}
	if address := addresses[order.Name]; address != nil && address.Machine != order.Machine {
		for port := range address.Ports {
			for _, machine := range []string{address.Machine, order.Machine} {
				if err := p.Conceal(ctx, launcher.Machine{Deployment: order.Deployment, Name: machine}, port); err != nil {
					return "", err
				}
			}
		}
	}
	return loopback, addressesOf(folder).Update(func(all *map[string]*stableAddress) {
		if *all == nil {
			*all = map[string]*stableAddress{}
		}
		for name, other := range *all {
			if other.Machine == order.Machine && name != order.Name {
				other.Ports = map[int]int{} // They are in use here, so it cannot take them along.
			}
		}
		if (*all)[order.Name] == nil {
			(*all)[order.Name] = &stableAddress{Ports: map[int]int{}}
		}
		(*all)[order.Name].Machine = order.Machine
	})
}

// Relinquish forgets an address. Its ports stay open for as long as their machine has them.
func (p *Provider) Relinquish(_ context.Context, deployment, name string, _ func(string)) error {
	folder, err := p.folder(deployment)
	if err != nil || !exists(folder) {
		return err
	}
	return addressesOf(folder).Update(func(all *map[string]*stableAddress) { delete(*all, name) })
}

// expose asks for the port that the machine's stable address had, and notes the one that it gets.
func expose(ctx context.Context, folder protocol.Folder, request protocol.Request) (protocol.Answer, error) {
	addresses, err := addressesOf(folder).Read()
	if err != nil {
		return protocol.Answer{}, err
	}
	held := false
	for _, address := range addresses {
		if address.Machine == request.Machine {
			held, request.Public = true, max(request.Public, address.Ports[request.Port])
		}
	}
	answer, err := folder.Call(ctx, request, nil)
	if err != nil || !held {
		return answer, err
	}
	endpoint, err := netip.ParseAddrPort(answer.Endpoint)
	if err != nil {
		return answer, err
	}
	return answer, addressesOf(folder).Update(func(all *map[string]*stableAddress) {
		for _, address := range *all {
			if address.Machine == request.Machine {
				address.Ports[request.Port] = int(endpoint.Port())
			}
		}
	})
}
