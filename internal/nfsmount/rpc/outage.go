package rpc

import (
	"fmt"
	"sync"
	"time"
)

const reminderInterval = 30 * time.Second

// outage tells when a server stops and resumes answering, once for all the calls that wait.
type outage struct {
	server string
	report func(string)

	mu       sync.Mutex
	reported time.Time // Zero while the server answers.
}

func (o *outage) note(cause error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.reported) >= reminderInterval {
		o.reported = time.Now()
		o.report(fmt.Sprintf("waiting for %s: %v", o.server, cause))
	}
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.reported.IsZero() {
		o.reported = time.Time{}
		o.report(o.server + " answers")
	}
}
