package guard

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestATicketExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tickets := NewTickets[string](time.Minute)
		key := tickets.Issue("entry")
		time.Sleep(59 * time.Second)
		if grant, valid := tickets.Peek(key); !valid || grant != "entry" {
			t.Errorf("a fresh ticket grants %q, %v", grant, valid)
		}
		time.Sleep(time.Second)
		if tickets.Spend(key) {
			t.Error("an expired ticket was spent")
		}
	})
}

func TestFailuresBarOneNetworkForOneWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f failures
		admitted := func(remote string) bool {
			ok, _ := f.try(remote, func() bool { return true })
			return ok
		}
		for range maxFailures {
			f.try("[2001:db8::1]:1", func() bool { return false })
		}
		if admitted("[2001:db8::2]:2") || !admitted("192.0.2.1:1") {
			t.Error("the failures should bar their own network, and no other")
		}
		time.Sleep(failureWindow)
		if !admitted("[2001:db8::1]:1") {
			t.Error("the bar outlasted its window")
		}
	})
}
