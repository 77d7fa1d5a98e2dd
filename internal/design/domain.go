package design

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"golang.org/x/net/idna"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// maxDomains bounds the names of a design. One certificate holds no more.
const maxDomains = 100

// The lengths that DNS allows.
const (
	maxDomainLength = 253
	maxLabelLength  = 63
)

// ParseDomain returns a site's name as DNS has it: in lower case and ASCII, without a final dot.
// An error names the cause and, after a semicolon, the remedy.
func ParseDomain(text string) (string, error) {
	text = strings.TrimSpace(text)
	if len(text) > 4*maxDomainLength {
		return "", fmt.Errorf("a domain has at most %d characters; shorten it", maxDomainLength)
	}
	if err := checkBareName(text); err != nil {
		return "", err
	}
	name, err := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.CheckHyphens(false)).ToASCII(text)
	if err != nil {
		return "", fmt.Errorf(`%s is not a domain; use letters, digits, "-" and ".", as in blog.example.com`, diag.Quote(text))
	}
	name = strings.TrimSuffix(name, ".")
	return name, checkLabels(name)
}

// checkBareName refuses what is written in place of a name, or around one.
func checkBareName(text string) error {
	_, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		rest = text
	}
	rest, _, hasPath := strings.Cut(rest, "/")
	host, _, hasPort := strings.Cut(rest, ":")
	_, notAddress := netip.ParseAddr(strings.Trim(rest, "[]"))
	_, notHostAddress := netip.ParseAddr(host)
	switch {
	case strings.Contains(text, "@"):
		// What stands before it may be a password.
		return errors.New(`a domain holds no "@"; write only the name, as in blog.example.com`)
	case strings.ContainsAny(text, ",; \t\n"):
		return errors.New("a domain holds no space or comma; write several as a list, as in [example.com, www.example.com]")
	case notAddress == nil || notHostAddress == nil:
		return errors.New("this is an address, not a domain; a site without a domain is reached by its address")
	case host == "":
		return errors.New("the domain is empty; write a name such as blog.example.com")
	case isURL:
		return fmt.Errorf("a domain is a name, not a URL; write %s, and the service in front decides between http and https", diag.Quote(host))
	case hasPath:
		return fmt.Errorf("a domain has no path; write %s", diag.Quote(host))
	case hasPort:
		return fmt.Errorf("a domain has no port; write %s", diag.Quote(host))
	case strings.Contains(text, "*"):
		return errors.New("a domain cannot be a wildcard; list each name")
	}
	return nil
}

func checkLabels(name string) error {
	labels := strings.Split(name, ".")
	for _, label := range labels {
		switch {
		case label == "":
			return fmt.Errorf("%s has a dot too many; remove it", diag.Quote(name))
		case len(label) > maxLabelLength:
			return fmt.Errorf("a part of a domain has at most %d characters; shorten it", maxLabelLength)
		case label[0] == '-' || label[len(label)-1] == '-':
			return fmt.Errorf(`a part of %s starts or ends with "-"; remove that`, diag.Quote(name))
		}
	}
	switch {
	case len(name) > maxDomainLength:
		return fmt.Errorf("a domain has at most %d characters; shorten it", maxDomainLength)
	case strings.Trim(labels[len(labels)-1], "0123456789") == "":
		return fmt.Errorf("%s ends in a number, as no domain does; write a name such as blog.example.com", diag.Quote(name))
	case len(labels) == 1 && name != "localhost":
		return fmt.Errorf("%s is not a full domain; write it as in %s.example.com, or %[2]s.localhost on local machines", diag.Quote(name), name)
	}
	return nil
}

// readDomains takes one name or a list.
func readDomains(n yamlfile.Node) []Reference {
	var domains []Reference
	for i, item := range n.Items() {
		if i == maxDomains {
			item.Fail(tooManyDomains, "split the design")
			break
		}
		text := item.Text()
		if item.Kind() != yamlfile.Scalar {
			continue
		}
		name, err := ParseDomain(text)
		if err != nil {
			cause, remedy, _ := strings.Cut(err.Error(), "; ")
			item.Fail(cause, remedy)
			continue
		}
		domains = append(domains, Reference{Name: name, At: item.At})
	}
	return domains
}

var tooManyDomains = fmt.Sprintf("there are more domains than the limit of %d", maxDomains)

// checkDomains reports a name that is given twice.
func checkDomains(d *Design, problems *diag.List) {
	lists := [][]Reference{d.Domains}
	for _, s := range d.Services {
		lists = append(lists, s.Domains)
	}
	lines := map[string]int{}
	for _, list := range lists {
		for _, domain := range list {
			if line, repeated := lines[domain.Name]; repeated {
				problems.Add(domain.At, fmt.Sprintf("the domain %q is also on line %d", domain.Name, line), "a name leads to one site, so keep one of them")
			} else if len(lines) == maxDomains {
				problems.Add(domain.At, tooManyDomains, "split the design")
				return
			}
			lines[domain.Name] = domain.At.Line
		}
	}
}

func formatDomains(domains []Reference) string {
	names := join(domains, func(r Reference) string { return yamlfile.Quote(r.Name) })
	if len(domains) > 1 {
		names = "[" + names + "]"
	}
	return "domain: " + names
}

func writeDomains(out *bytes.Buffer, domains []Reference) {
	if len(domains) > 0 {
		fmt.Fprintln(out, formatDomains(domains))
	}
}
