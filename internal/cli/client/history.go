package client

import (
	"context"
	"net/url"
	"strconv"

	"github.com/lipari-deploy/lipari/internal/report"
)

// History says who did what, the newest first. A limit of 0 is none.
func (c *Client) History(ctx context.Context, name string, limit int) ([]report.Deed, error) {
	return get[[]report.Deed](ctx, c, "/history?"+url.Values{"deployment": {name}, "limit": {strconv.Itoa(limit)}}.Encode())
}
