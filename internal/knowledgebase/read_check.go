package knowledgebase

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const loopback = "127.0.0.1"

var checkKeys = variants{
	"http":    {"port", "contains"},
	"tcp":     {},
	"service": {},
	"run":     {"env", "stdin", "format"},
}

func (r *reader) readChecks(n yamlfile.Node, where place) []Check {
	var checks []Check
	for _, item := range n.Items() {
		kind, fields := checkKeys.read(item, "check", "if")
		if kind == "" {
			continue
		}
		r.checkHost(item, false)
		check := Check{If: r.condition(fields.Get("if"), where), At: item.At}
		switch subject := fields.Get(kind); kind {
		case "http":
			check.HTTP = r.inline(subject, readURL(subject, fields.Get("port")), template.Plain, where)
			if contains := fields.Get("contains"); contains.Given() {
				check.Contains = r.inline(contains, contains.Text(), template.Data, where)
			}
		case "tcp":
			check.TCP = r.inline(subject, readAddress(subject), template.Data, where)
		case "service":
			check.Unit = r.word(subject, where)
		case "run":
			check.Script = r.readScript(fields, where)
		}
		checks = append(checks, check)
	}
	return checks
}

func readURL(n, port yamlfile.Node) string {
	text := n.Token()
	switch {
	case strings.HasPrefix(text, "/"):
		number := port.Token()
		if !isTemplate(number) {
			number = strconv.Itoa(cmp.Or(port.Int(1, maxPort), 80))
		}
		return "http://" + loopback + ":" + number + text
	case !strings.HasPrefix(text, "http://") && !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "{{"):
		n.Fail(n.Label+" must be a URL or a path", `start it with "http://" or "/"`)
	case port.Given():
		port.Fail(`"port" goes only with a path`, "put the port in the URL")
	}
	return text
}

func readAddress(n yamlfile.Node) string {
	text := n.Token()
	if !strings.Contains(text, ":") {
		text = loopback + ":" + text
	}
	if !isTemplate(text) {
		host, port, _ := net.SplitHostPort(text)
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" {
			n.Fail(n.Label+" must be PORT or HOST:PORT", "give a port from 1 to 65535")
		}
	}
	return text
}
