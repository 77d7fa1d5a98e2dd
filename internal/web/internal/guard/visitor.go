package guard

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A Visitor is someone whom the gate has admitted.
type Visitor struct {
	// Name is that of the token. The server's own has none.
	Name string
	Role report.Role
	// CSRF is what the forms of a page must carry. It is empty unless the request had the cookie.
	CSRF string
}

// Operates reports whether the visitor may change things, and see secrets.
func (v Visitor) Operates() bool { return v.Role == report.Operator }

type visitorKey struct{}

// WithVisitor returns a context in which pages are drawn for a visitor.
func WithVisitor(ctx context.Context, v Visitor) context.Context {
	return context.WithValue(ctx, visitorKey{}, v)
}

// VisitorOf returns who was admitted. For a stranger it is the zero Visitor, who has no role.
func VisitorOf(ctx context.Context) Visitor {
	v, _ := ctx.Value(visitorKey{}).(Visitor)
	return v
}
