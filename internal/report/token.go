package report

import "time"

// A Role says what the bearer of a token may do.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"   // changes nothing, and sees no secret
	Operator Role = "operator" // does all that the pages and the API offer
)

// Known reports whether it is one of the roles.
func (r Role) Known() bool { return r == Viewer || r == Operator }

// A Token admits one person or program to the pages and the API, until it is revoked.
type Token struct {
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
}
