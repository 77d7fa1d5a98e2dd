// Package chat lets people deploy and look after deployments from an XMPP client, by forms or in
// plain words.
package chat

// Links returns a one-time web link at which one secret of a draft can be entered, or "".
type Links func(draftID, questionID string) (url string)
