package chat

import (
	"context"
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

func (c *call) deploy(ctx context.Context, _ string) (xmpp.Command, error) {
	c.dialogue.Variables = true
	return c.begin(ctx, c.dialogue.Deploy(ctx, c.request.Form.Value(componentField), c.request.Form.Value(targetField)))
}

func (c *call) change(ctx context.Context, name string) (xmpp.Command, error) {
	c.dialogue.Variables = true
	return c.begin(ctx, c.dialogue.Change(ctx, name))
}

func (c *call) down(ctx context.Context, name string) (xmpp.Command, error) {
	return c.begin(ctx, c.dialogue.Remove(ctx, name))
}

func (c *call) design(ctx context.Context, text string) (xmpp.Command, error) {
	if err := c.dialogue.Design(ctx, text+"\n"); err != nil {
		return xmpp.Command{}, err
	}
	stage, err := c.dialogue.Show(ctx)
	if err != nil {
		return xmpp.Command{}, err
	}
	if stage.Obstacle != nil { // No form can mend it, only another file.
		return xmpp.Command{}, errors.Join(stage.Obstacle, c.dialogue.End(ctx))
	}
	return present(stage, nil), nil
}

func (c *call) begin(ctx context.Context, err error) (xmpp.Command, error) {
	if err != nil {
		return xmpp.Command{}, err
	}
	return c.show(ctx, nil)
}

func (c *call) catalog(context.Context, string) (xmpp.Command, error) {
	return result(wording.Catalog(c.Assistant.Catalog().Components())), nil
}

func (c *call) list(ctx context.Context, _ string) (xmpp.Command, error) {
	all, err := c.deployments(ctx)
	var names []string
	for _, status := range all {
		names = append(names, status.Name)
	}
	return result(wording.Statuses(all), fact(namesField, "Deployments", names...)), err
}

func (c *call) status(ctx context.Context, name string) (xmpp.Command, error) {
	status, err := c.Assistant.Status(ctx, name)
	if err != nil {
		return xmpp.Command{}, err
	}
	var urls []string
	for _, endpoint := range status.Endpoints {
		urls = append(urls, endpoint.URL)
	}
	return result(wording.Status(status), fact(stateField, "State", status.State), fact(urlField, "Addresses", urls...)), nil
}

func (c *call) graph(ctx context.Context, name string) (xmpp.Command, error) {
	url, text, err := c.draw(ctx, name)
	return result(strings.TrimSpace(url+"\n"+text), fact(urlField, "Picture", strings.Fields(url)...)), err
}

func (c *call) logs(ctx context.Context, name string) (xmpp.Command, error) {
	text, err := c.log(ctx, name)
	return result(text), err
}

func (c *call) why(ctx context.Context, name string) (xmpp.Command, error) {
	text, err := c.reasonsOf(ctx, name)
	return result(text), err
}
