package assistant

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A Caller is who a front end that serves several people is acting for.
type Caller struct {
	// Name is the person's address or name, and FrontEnd is such as "browser" or "chat".
	Name, FrontEnd string
}

type callerKey struct{}

// As returns a context in which the assistant acts for a caller, and not for the process's user.
func As(ctx context.Context, caller Caller) context.Context {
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
	return report.Actor{Who: caller.Name, FrontEnd: a.frontEnd(ctx), Process: os.Getpid()}.By()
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
