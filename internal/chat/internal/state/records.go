// Package state keeps what chat must remember across a restart, none of which is secret.
package state

import (
	"path/filepath"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/jsonfile"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

func in[T any](home, name string) jsonfile.File[T] {
	return jsonfile.At[T](filepath.Join(home, "chat", name))
}

// Users says who is served.
func Users(home string) jsonfile.File[[]User] { return in[[]User](home, "users.json") }

// A User is a person who is served.
type User struct {
	JID    xmpp.JID `json:"jid"`
	Viewer bool     `json:"viewer,omitempty"`
}

// Rooms says where deployments report.
func Rooms(home string) jsonfile.File[[]Room] { return in[[]Room](home, "rooms.json") }

// A Room is told of a deployment's runs from a moment on.
type Room struct {
	Deployment string    `json:"deployment"`
	JID        xmpp.JID  `json:"jid"`
	Since      time.Time `json:"since"`
}

// Places says where each dialogue stands, the one least lately touched first.
func Places(home string) jsonfile.File[[]Place] { return in[[]Place](home, "dialogues.json") }

// A Place is where one dialogue stands. The answers are in its draft.
type Place struct {
	Owner xmpp.JID `json:"owner"`
	// Session is that of a command, whose node is Node. It is empty for the dialogue in plain chat.
	Session string `json:"session,omitempty"`
	Node    string `json:"node,omitempty"`

	// Draft is the id of what is being designed, or else Removal the name of what is to go.
	Draft   string `json:"draft,omitempty"`
	Removal string `json:"removal,omitempty"`
	// Resumed means that the draft was taken up, and so is kept if the dialogue is dropped.
	Resumed bool `json:"resumed,omitempty"`
	// Stop is, in place of those, the run that is to be cancelled.
	Stop int64 `json:"stop,omitempty"`
	// Chore is, in place of those, what is to be done to the deployment Tended.
	Chore  assistant.Chore `json:"chore,omitzero"`
	Tended string          `json:"tended,omitempty"`
	// Repack and UpdateComponents are the offers that were taken up for the draft.
	Repack           bool `json:"repack,omitempty"`
	UpdateComponents bool `json:"update_components,omitempty"`
	// Variables means that the form of variables comes before the review.
	Variables bool `json:"variables,omitempty"`

	// Asked is the id of the question, or Reviewed the fingerprint of the plan, that was last Shown.
	Asked    string    `json:"asked,omitempty"`
	Reviewed string    `json:"reviewed,omitempty"`
	Shown    time.Time `json:"shown,omitzero"`
}

// Watches says who has yet to be told how a run ended.
func Watches(home string) jsonfile.File[[]Watch] { return in[[]Watch](home, "watches.json") }

// A Watch is one person following one run.
type Watch struct {
	JID xmpp.JID `json:"jid"`
	Run int64    `json:"run"`
}

// Seen holds short digests of each person's latest messages, by which a replay is known.
func Seen(home string) jsonfile.File[map[xmpp.JID][]string] {
	return in[map[xmpp.JID][]string](home, "seen.json")
}

// Relayed holds the time of the last alert that was passed on.
func Relayed(home string) jsonfile.File[time.Time] { return in[time.Time](home, "relayed.json") }
