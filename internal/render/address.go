package render

import "github.com/lipari-deploy/lipari/internal/inventory"

// Addressing is the source of the public address of a machine that gains or loses a stable one.
func Addressing(machine string) Source { return Source("address " + machine) }

// Pointing is the source of the address to which a front's domains lead.
func Pointing(front string) Source { return Source("point " + front) }

// siteAddress is the IP address of an endpoint. It counts as known only once the DNS records lead there.
func (j *job) siteAddress(e *inventory.Endpoint) string {
	for _, source := range []Source{Pointing(e.Service), Addressing(e.Machine), Booting(e.Machine)} {
		if j.Pending[source] {
			return j.placeholders.word(source)
		}
	}
	return j.Inventory.Outer(e.Machine)
}
