package render

import (
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/template"
)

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
