package design

import (
	"fmt"
	"strings"
	"testing"
)

func TestADomainIsTakenAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"blog.example.com":                 "blog.example.com",
		"Blog.Example.COM.":                "blog.example.com",
		"' blog.example.com '":             "blog.example.com",
		"Bücher.example":                   "xn--bcher-kva.example",
		"straße.example":                   "xn--strae-oqa.example",
		"例え。テスト":                           "xn--r8jz45g.xn--zckzah",
		"xn--bcher-kva.example":            "xn--bcher-kva.example",
		"r3--a.1.example":                  "r3--a.1.example",
		"[example.com, 'WWW.example.com']": "[example.com, www.example.com]",
	} {
		for _, shape := range []string{"domain: %s\nservices: [a]", "services:\n  a:\n    domain: %s"} {
			d, err := Parse("d.yaml", fmt.Appendf(nil, shape, typed))
			if err != nil {
				t.Fatalf("%s: %v", typed, err)
			}
			again, err := Parse("d.yaml", d.Marshal())
			if err != nil {
				t.Fatalf("%s, written and read again: %v", typed, err)
			}
			if got := formatDomains(append(again.Domains, again.Services[0].Domains...)); got != "domain: "+want {
				t.Errorf("%s gave %s; want %s", typed, got, want)
			}
		}
	}
}

func TestWhatIsNoDomainIsRefusedWithTheCause(t *testing.T) {
	var many []string
	for i := range maxDomains + 1 {
		many = append(many, fmt.Sprintf("s%d.example", i))
	}
	for typed, want := range map[string]string{
		"https://blog.example.com/":           `d.yaml:1:9: a domain is a name, not a URL; write "blog.example.com"`,
		"blog.example.com:8443":               `no port; write "blog.example.com"`,
		"example.com/blog":                    `no path; write "example.com"`,
		"'*.example.com'":                     "wildcard",
		"192.0.2.1":                           "an address",
		"'2001:db8::1'":                       "an address",
		"192.0.2":                             "ends in a number",
		"me@example.com":                      `no "@"`,
		"example.com, www.example.com":        "as a list",
		"my_blog.example.com":                 "is not a domain",
		".example.com":                        "a dot too many",
		"example.com..":                       "a dot too many",
		"-a.example.com":                      `starts or ends with "-"`,
		"blog":                                "blog.example.com",
		"''":                                  "empty",
		"{name: a.example}":                   "d.yaml:1:9",
		"[a.example, A.example.]":             "also on line 1",
		strings.Repeat("a", 64) + ".example":  "at most 63",
		strings.Repeat("a.", 130) + "example": "at most 253",
		"[" + strings.Join(many, ", ") + "]":  "limit of 100",
	} {
		if _, err := Parse("d.yaml", []byte("domain: "+typed+"\nservices: [a]")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v; want %q", typed, err, want)
		}
	}
}
