package assistant

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
)

// A Caller is who a front end that serves several people is acting for.
type Caller struct {
	// Name is the person's address or name, and FrontEnd is such as "browser" or "chat".
	Name, FrontEnd string
}

type callerKey struct{}

// As returns a context in which the assistant acts for a caller, and not for the process's user.
// One that has a caller keeps it, since that came from whoever checked the credentials.
func As(ctx context.Context, caller Caller) context.Context {
	if ctx.Value(callerKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, callerKey{}, caller)
}

func (a *Assistant) frontEnd(ctx context.Context) string {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return cmp.Or(caller.FrontEnd, a.options.FrontEnd, "program")
}

func (a *Assistant) actor(ctx context.Context) string {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	if caller.Name == "" {
		caller.Name = fmt.Sprint("user ", os.Getuid())
		if u, err := user.Current(); err == nil {
			caller.Name = u.Username
		}
	}
	return fmt.Sprintf("%s (%s, process %d)", caller.Name, a.frontEnd(ctx), os.Getpid())
}

var actorParts = regexp.MustCompile(`^(.*) \(([^,()]*), [^()]*\)$`)

// callerIn reads what actor wrote.
func callerIn(actor string) Caller {
	if parts := actorParts.FindStringSubmatch(actor); parts != nil {
		return Caller{Name: parts[1], FrontEnd: parts[2]}
	}
	return Caller{Name: actor}
}

// origin names where a design came from: its file, or the front end.
func (a *Assistant) origin(ctx context.Context, r Request) string {
	if r.Local && r.Design.File != "" {
		if path, err := filepath.Abs(r.Design.File); err == nil {
			return path
		}
	}
	return "the " + a.frontEnd(ctx)
}
