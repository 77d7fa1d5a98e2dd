package dialogue

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/jsonfile"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// maxPlaces is how many dialogues a person may leave open. One more ends the oldest.
const maxPlaces = 20

// New returns a dialogue that has no subject yet, and is not saved.
func New(a *assistant.Assistant, owner xmpp.JID, session, node string) *Dialogue {
	return &Dialogue{Place: state.Place{Owner: owner.Bare(), Session: session, Node: node}, assistant: a}
}

// Find returns a person's own dialogue of a session, or a new one.
func Find(a *assistant.Assistant, owner xmpp.JID, session string) (*Dialogue, error) {
	d := New(a, owner, session, "")
	places, err := d.places().Read()
	if i := slices.IndexFunc(places, d.is); i >= 0 {
		d.Place = places[i]
	}
	return d, err
}

func (d *Dialogue) places() jsonfile.File[[]state.Place] { return state.Places(d.assistant.Home()) }

func (d *Dialogue) is(p state.Place) bool { return p.Owner == d.Owner && p.Session == d.Session }

// Save records the place. A draft is in one place at a time, so it leaves any other.
func (d *Dialogue) Save(ctx context.Context) error {
	var own []state.Place
	err := d.places().Update(func(places *[]state.Place) {
		*places = slices.DeleteFunc(*places, func(p state.Place) bool { return d.is(p) || p.Draft != "" && p.Draft == d.Draft })
		own = slices.DeleteFunc(slices.Clone(*places), func(p state.Place) bool { return p.Owner != d.Owner || p.Session == "" })
		*places = append(*places, d.Place)
	})
	if err == nil && len(own) > maxPlaces {
		_, err = (&Dialogue{own[0], d.assistant}).Drop(ctx)
	}
	return err
}

// End forgets the dialogue, and discards its draft.
func (d *Dialogue) End(ctx context.Context) error {
	err := d.places().Update(func(places *[]state.Place) { *places = slices.DeleteFunc(*places, d.is) })
	if d.Draft != "" {
		err = errors.Join(err, d.assistant.DiscardDraft(ctx, d.Draft))
	}
	d.Place = state.Place{Owner: d.Owner, Session: d.Session, Node: d.Node}
	return err
}

// Drop ends the dialogue with nothing started. It reports whether it kept the draft, as it does one
// that was resumed.
func (d *Dialogue) Drop(ctx context.Context) (kept bool, err error) {
	if kept = d.Resumed; kept {
		d.Draft = ""
	}
	return kept, d.End(ctx)
}

// SetAside makes way for another dialogue. It reports whether there were answers, which it keeps.
func (d *Dialogue) SetAside(ctx context.Context) (kept bool, err error) {
	if draft, _, err := d.Current(ctx); err != nil || len(draft.Answered) == 0 {
		return d.Drop(ctx)
	}
	d.Session = rand.Text()
	return true, d.Save(ctx)
}

// Drafts lists those that the dialogue's owner may take up: all but other people's in chat.
func (d *Dialogue) Drafts(ctx context.Context) ([]*assistant.Draft, error) {
	places, err := d.places().Read()
	if err != nil {
		return nil, err
	}
	drafts, err := d.assistant.Drafts(ctx)
	return slices.DeleteFunc(drafts, func(draft *assistant.Draft) bool {
		return slices.ContainsFunc(places, func(p state.Place) bool { return p.Draft == draft.ID && p.Owner != d.Owner })
	}), err
}
