package assistant

import (
	"io"
	"time"

	"github.com/lipari-deploy/lipari/internal/units"
)

// meter returns a writer that now and then tells how much it has been given.
func meter(verb string, tell func(string)) io.Writer {
	return &byteMeter{verb: verb, tell: tell, told: time.Now()}
}

type byteMeter struct {
	verb  string
	tell  func(string)
	told  time.Time
	count int64
}

func (m *byteMeter) Write(data []byte) (int, error) {
	if m.count += int64(len(data)); time.Since(m.told) > 5*time.Second {
		m.told = time.Now()
		m.tell(m.verb + " " + units.FormatSize(m.count) + " so far")
	}
	return len(data), nil
}
