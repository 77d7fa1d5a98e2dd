package xmpp

import (
	"context"
	"encoding/xml"
	"slices"
)

// A Description is what service discovery (XEP-0030) tells one caller.
type Description struct {
	Name string
	// Commands need only a node and a name.
	Commands []Item
}

// An Item is an entry of a discovery list.
type Item struct {
	JID  JID    `xml:"jid,attr"`
	Node string `xml:"node,attr,omitempty"`
	Name string `xml:"name,attr,omitempty"`
}

type itemsQuery struct {
	XMLName xml.Name `xml:"http://jabber.org/protocol/disco#items query"`
	Node    string   `xml:"node,attr,omitempty"`
	Items   []Item   `xml:"item"`
}

type infoQuery struct {
	XMLName    xml.Name   `xml:"http://jabber.org/protocol/disco#info query"`
	Node       string     `xml:"node,attr,omitempty"`
	Identities []identity `xml:"identity"`
	Features   []feature  `xml:"feature"`
}

type identity struct {
	Category string `xml:"category,attr"`
	Type     string `xml:"type,attr"`
	Name     string `xml:"name,attr,omitempty"`
}

type feature struct {
	Var string `xml:"var,attr"`
}

func (d Description) info(node string) (*infoQuery, error) {
	info := &infoQuery{Node: node, Features: []feature{{nsInfo}, {nsCommands}, {nsForms}}}
	command := slices.IndexFunc(d.Commands, func(item Item) bool { return item.Node == node })
	switch {
	case node == "":
		info.Identities = []identity{{"client", "bot", d.Name}}
		info.Features = append(info.Features, feature{nsItems}, feature{nsPing}, feature{nsCorrection})
	case node == nsCommands:
		info.Identities = []identity{{"automation", "command-list", d.Name}}
	case command >= 0:
		info.Identities = []identity{{"automation", "command-node", d.Commands[command].Name}}
	default:
		return nil, &Error{Condition: ItemNotFound}
	}
	return info, nil
}

func (d Description) items(self JID, node string) *itemsQuery {
	list := &itemsQuery{Node: node}
	if node == nsCommands {
		for _, command := range d.Commands {
			command.JID = self
			list.Items = append(list.Items, command)
		}
	}
	return list
}

// offers says whether an address lists a feature.
func (c *Conn) offers(ctx context.Context, address JID, name string) bool {
	answer, err := c.ask(ctx, address, "get", infoQuery{})
	return err == nil && answer.Info != nil && slices.Contains(answer.Info.Features, feature{name})
}

// service finds which of a server's addresses has a feature, or returns "".
func (c *Conn) service(ctx context.Context, server JID, name string) JID {
	candidates := []Item{{JID: server}}
	if answer, err := c.ask(ctx, server, "get", itemsQuery{}); err == nil && answer.Items != nil {
		candidates = append(candidates, answer.Items.Items...)
	}
	for _, candidate := range candidates {
		if c.offers(ctx, candidate.JID, name) {
			return candidate.JID
		}
	}
	return ""
}
