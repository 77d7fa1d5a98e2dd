package rpc

import "time"

// SetLostReply shortens the wait after which a call is sent again.
func (c *Client) SetLostReply(d time.Duration) { c.lostReply = d }
