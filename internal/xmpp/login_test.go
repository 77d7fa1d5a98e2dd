package xmpp

import (
	"encoding/xml"
	"errors"
	"testing"
)

func TestOnlyALastingFailureRefusesAPassword(t *testing.T) {
	for sent, want := range map[string]struct{ fails, refused bool }{
		`<success xmlns="urn:ietf:params:xml:ns:xmpp-sasl"/>`:                                          {},
		`<failure xmlns="urn:ietf:params:xml:ns:xmpp-sasl"><not-authorized/><text>no</text></failure>`: {true, true},
		`<failure xmlns="urn:ietf:params:xml:ns:xmpp-sasl"><temporary-auth-failure/></failure>`:        {true, false},
		`<challenge xmlns="urn:ietf:params:xml:ns:xmpp-sasl"/>`:                                        {true, false},
	} {
		var answer saslAnswer
		if err := xml.Unmarshal([]byte(sent), &answer); err != nil {
			t.Fatal(err)
		}
		if err := answer.err(); (err != nil) != want.fails || errors.Is(err, ErrRefused) != want.refused {
			t.Errorf("%s gave %v", sent, err)
		}
	}
}
