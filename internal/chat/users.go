package chat

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// A User is a person who is served: an operator, or a viewer who can change nothing.
type User = state.User

// Users lists the stored users of a home.
func Users(home string) ([]User, error) { return state.Users(home).Read() }

// SetUser stores a user, or changes one's role. A running service obeys at once.
func SetUser(home string, user User) error {
	return state.Users(home).Update(func(users *[]User) {
		*users = append(slices.DeleteFunc(*users, hasAddress(user.JID)), user)
	})
}

// RemoveUser stops serving an address.
func RemoveUser(home string, jid xmpp.JID) error {
	return state.Users(home).Update(func(users *[]User) { *users = slices.DeleteFunc(*users, hasAddress(jid)) })
}

func hasAddress(jid xmpp.JID) func(User) bool {
	return func(u User) bool { return u.JID == jid.Bare() }
}

type role int

const (
	stranger role = iota
	viewer
	operator
)

const viewersOnlyLook = "you are a viewer, and only an operator can do that"

func (s *service) users() ([]User, error) {
	stored, err := Users(s.Assistant.Home())
	if err != nil {
		return s.Users, err
	}
	return slices.Concat(s.Users, stored), nil
}

// roleOf reads the list each time, so that a change takes effect in the middle of a dialogue.
func (s *service) roleOf(jid xmpp.JID) role {
	users, err := s.users()
	s.note("cannot tell who may use chat", err)
	switch i := slices.IndexFunc(users, hasAddress(jid)); {
	case i < 0:
		return stranger
	case users[i].Viewer:
		return viewer
	}
	return operator
}

func actingFor(ctx context.Context, jid xmpp.JID) context.Context {
	return assistant.As(ctx, assistant.Caller{Name: string(jid.Bare()), FrontEnd: "chat"})
}
