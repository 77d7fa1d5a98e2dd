package render

import (
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/template"
)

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

// publicAddress is the instance's address outside its target, or its only one.
func (j *job) publicAddress(instance *inventory.Instance) string {
	m := j.Inventory.Machines[instance.Machine]
	switch {
	case j.Pending[Addressing(instance.Machine)]:
		return j.placeholders.word(Addressing(instance.Machine))
	case m == nil || m.PublicAddress == "":
		return j.address(instance)
	case !m.Booted() || j.Pending[Booting(m.Name)]:
		return j.placeholders.word(Booting(m.Name))
	}
	return m.PublicAddress
}

func (j *job) address(instance *inventory.Instance) string {
	if source := Addressing(instance.Machine); j.Layout.Machine(instance.Machine).Target != j.viewer.Target && j.Pending[source] {
		return j.placeholders.word(source)
	}
	if m := j.Inventory.Machines[instance.Machine]; m != nil && m.Booted() {
		if m.Target == j.viewer.Target || !j.Pending[Booting(m.Name)] {
			return m.AddressFrom(j.viewer)
		}
	}
	return j.placeholders.word(Booting(instance.Machine))
}

// site is the public face of a service.
func (j *job) site(service string, shared *serviceScope) template.Site {
	wanted := shared.site
	if wanted == nil {
		return template.Site{}
	}
	source, url := Exposing(wanted.Key()), ""
	if known := j.Inventory.Endpoints[wanted.Key()]; known != nil && known.Host != "" && !j.Pending[source] {
		url = shared.siteURL(known)
	} else {
		// Even under a domain the port is not known yet.
		url = wanted.Scheme + "://" + j.placeholders.word(source)
	}
	return template.Site{
		URL: url, Host: wanted.HostOf(url), Address: j.siteAddress(wanted),
		Scheme: wanted.Scheme, Domains: shared.domains, Direct: wanted.Service == service,
	}
}

func (s *serviceScope) siteURL(open *inventory.Endpoint) string {
	if len(s.domains) > 0 {
		return open.URLUnder(s.domains[0])
	}
	return open.URL()
}
