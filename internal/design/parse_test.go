package design

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lipari-deploy/lipari/internal/diag"
)

const farmText = `version: 1
name: blog
target: local
services:
  varnish: {}
  wordpress:
    replicas: 2
    use: {database: galera}
    set:
      title: My blog
      admin_password: {env: BLOG_PASSWORD}
placement:
  apart:
    - [wordpress, galera]
`

var butForPositions = cmp.Options{cmpopts.IgnoreTypes(diag.Position{}), cmpopts.IgnoreFields(Design{}, "File", "Source")}

func TestLooseSpellingsGiveTheCleanDesign(t *testing.T) {
	for _, edit := range [][2]string{
		{"", ""},
		{"version: 1\n", ""},
		{"version: 1", `version: "1.0"`},
		{"name: blog\n", ""},
		{"name: blog", "Name: Blog"},
		{"target: local", "target: {Local: }"},
		{"varnish: {}", "Varnish:"},
		{"varnish: {}", "varnish: {component: VARNISH, replicas: ~}"},
		{"replicas: 2", `replicas: "2"`},
		{"database: galera", "Database: Galera"},
		{"\n    - [wordpress, galera]", " [wordpress, galera]"},
		{"  varnish: {}\n  wordpress:", " - varnish\n - wordpress:"},
		{"services:\n  varnish: {}\n  wordpress:\n    replicas: 2", "x-two: &two {replicas: 2}\nservices:\n  varnish:\n  wordpress:\n    <<: *two"},
	} {
		d, err := Parse("sites/Blog.yaml", []byte(strings.Replace(farmText, edit[0], edit[1], 1)))
		if err != nil {
			t.Errorf("%q: %v", edit[1], err)
		} else if diff := cmp.Diff(farmText, string(d.Marshal())); diff != "" {
			t.Errorf("%q:\n%s", edit[1], diff)
		}
	}
}

func TestEachSlipGetsOneMessage(t *testing.T) {
	for _, c := range [][3]string{
		{"version: 1", "version: 2\nzones: 3", "1:10: the design is of version 2, and this Lipari reads version 1; upgrade"},
		{"version: 1", "version: 0", "1:10: there is no such version"},
		{"name: blog", "name: My Blog", `did you mean "my-blog"?`},
		{"name: blog", "name: " + strings.Repeat("a", 33), "at most 32"},
		{"name: blog", "", "the design has no name"},
		{"target: local", "target: locl", `3:9: "target" cannot be "locl"; did you mean "local"?`},
		{"target: local", "target: {local: {mirror: hunter2}}", "not a web address"},
		{"services:", "service:", `4:1: unknown key "service"; did you mean "services"?`},
		{"varnish: {}", "varnish: hunter2", "5:12: a service takes keys"},
		{"varnish: {}", "varnish:\n  replicas: 2", `6:3: "replicas" is not under a service`},
		{"varnish: {}", "varnish: {}\n  Varnish: {}", `6:3: the key "varnish" is repeated`},
		{"replicas: 2", "replcias: 2", `7:5: unknown key "replcias"; did you mean "replicas"?`},
		{"replicas: 2", "replicas: -1", `7:15: "replicas" cannot be negative`},
		{"replicas: 2", "replicas: 0", "cannot be zero"},
		{"replicas: 2", "replicas: 1.5", "not a whole number"},
		{"replicas: 2", "replicas: two", "not a number"},
		{"replicas: 2", "replicas: 1001", "limit of 1000"},
		{"replicas: 2", "replicas: 99999999999999999999", "limit of 1000"},
		{"database: galera", "database: “galera”", "8:21: this is in curly quotes"},
		{"database: galera", "database: ", `"database" is missing`},
		{"{env: BLOG_PASSWORD}", "{hunter2}", "11:23: a value with keys must be"},
		{"{env: BLOG_PASSWORD}", "{env: $hunter2}", "environment variable"},
		{"{env: BLOG_PASSWORD}", "x #hunter2", "comment"},
		{"{env: BLOG_PASSWORD}", "", "a value is missing"},
		{"set:\n      title: My blog\n      admin_password: {env: BLOG_PASSWORD}", "set: {admin_password: x,hunter2}", "holds a comma"},
		{"[wordpress, galera]", "[wordpress]", "14:7: a placement rule needs at least two"},
		{"[wordpress, galera]", "wordpress, galera", "square brackets"},
		{"[wordpress, galera]", "[galera, Galera]", `names "galera" twice`},
		{"[wordpress, galera]", "[a, b]" + strings.Repeat("\n    - [a, b]", MaxRules), "limit of 1000"},
		{"  varnish: {}\n", manyServices(MaxServices), "limit of 2500"},
		{farmText, "name: blog", "no services"},
		{farmText, "- hunter2", "not a list"},
	} {
		_, err := Parse("1.yaml", []byte(strings.Replace(farmText, c[0], c[1], 1)))
		problems, _ := errors.AsType[diag.List](err)
		if len(problems) != 1 || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func manyServices(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "  s%d: {component: app, replicas: 2, set: {title: Site %d}}\n", i, i)
	}
	return text.String()
}

func TestAllProblemsComeWithTheSoundParts(t *testing.T) {
	d, err := Parse("a.yaml", []byte("targt: local\nservices:\n  galra: {replicas: -3, stat: x}\n"))
	if problems, _ := errors.AsType[diag.List](err); len(problems) != 3 {
		t.Errorf("got %v, want three problems", err)
	}
	if s := d.Service("galra"); s == nil || s.ComponentAt.String() != "a.yaml:3:3" {
		t.Errorf("got the service %+v", s)
	}
}

func TestReadRefusesWhatIsNotADesignFile(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large.yaml")
	if err := os.WriteFile(large, make([]byte, MaxFileSize+1), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{large: "limit of 1 MiB", dir: "is a directory", large + "x": "no such file"} {
		_, err := Read(path)
		if _, ok := errors.AsType[diag.List](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, count := range []int{MaxServices / 10, MaxServices} {
		data := []byte("services:\n" + manyServices(count))
		b.Run(fmt.Sprint(count, " services"), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse("a.yaml", data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
