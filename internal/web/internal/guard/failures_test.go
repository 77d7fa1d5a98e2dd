package guard

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestFailuresBarOneNetworkForOneWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f failures
		admitted := func(remote string) bool { return f.allow(remote, true) }
		for range maxFailures {
			f.allow("[2001:db8::1]:1", false)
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
