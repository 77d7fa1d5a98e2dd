package report

import "time"

// A Revision is a set of values that a deployment had, and can go back to.
type Revision struct {
	Number  int       `json:"number"`
	Applied time.Time `json:"applied"`
	// Changes are those that going back to it would make. It has none if its values are the present ones.
	Changes []Change `json:"changes"`
}
