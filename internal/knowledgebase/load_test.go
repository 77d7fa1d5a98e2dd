package knowledgebase

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
)

const sample = "testdata/shop"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// edited returns a copy of the sample catalog with one replacement made in one file.
func edited(t *testing.T, file, old, replacement string) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(sample)))
	data, err := os.ReadFile(filepath.Join(dir, file))
	check(t, err)
	if !strings.Contains(string(data), old) {
		t.Fatalf("%s does not hold %q", file, old)
	}
	check(t, os.WriteFile(filepath.Join(dir, file), []byte(strings.Replace(string(data), old, replacement, 1)), 0o600))
	return dir
}

func render(t *testing.T, text *template.Template) string {
	t.Helper()
	out, err := text.Render(&template.Scope{
		Var: template.Values{"title": "Shop"}, Use: map[string]template.Values{"database": {"host": "db"}}, Self: template.Self{First: true},
	})
	check(t, err)
	return out
}

func TestAComponentIsReadWithItsDefaults(t *testing.T) {
	catalog, err := LoadFS(os.DirFS(sample))
	check(t, err)
	shop := catalog.Component("shop")
	active := shop.State("active")
	file, script := active.Enter[0], active.Enter[1]
	for i, c := range []struct{ got, want any }{
		{names(catalog.Components()), []string{"depot", "relay", "shop"}},
		{names(catalog.Providers("records")), []string{"depot"}},
		{[]bool{catalog.Component("relay").Adapter(), shop.Adapter(), catalog.Component("other") != nil}, []bool{true, false, false}},
		{shop.Resources, map[string]int64{"cpu": 500, "memory": 512 << 20, "disk": 2 << 30}},
		{shop.Replicas, Replicas{Min: 1, Default: 2, Max: 9, PerMachine: 1}},
		{shop.Listens, []int{8080}},
		{[]string{shop.Goal, catalog.Component("depot").Goal}, []string{"active", "active"}},
		{[]string{shop.Path("frozen")[0].Name, shop.Path("frozen")[1].Name}, []string{"installed", "frozen"}},
		{len(shop.Path(Absent)), 0},
		{[]time.Duration{shop.States[0].Timeout, active.Timeout}, []time.Duration{10 * time.Minute, 20 * time.Minute}},
		{*shop.Variable("workers").Default, "4"},
		{render(t, shop.Requirement("database").Send[1].Value), "orders\nstock"},
		{file.Mode, uint32(0o640)},
		{render(t, file.Content), "[shop]\ntitle = Shop\nhost = db\n"},
		{[]string{script.Script.Env[0].Name, render(t, script.If), active.Enter[2].State}, []string{"PASSWORD", "true", "running"}},
		{[]string{render(t, active.Check[0].HTTP), render(t, active.Check[1].TCP)}, []string{"http://127.0.0.1:8080/health", "127.0.0.1:8080"}},
		{shop.Peers.Rank.Outputs, []string{"rank"}},
		{len(shop.Files), 3},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("case %d:\n%s", i, diff)
		}
	}
}

func TestEachSlipIsReportedAtItsLine(t *testing.T) {
	const shop, ini, depot = "shop/component.yaml", "shop/shop.ini", "depot/component.yaml"
	for _, c := range [][4]string{
		{shop, "name: shop", "name: store", `:1:7: the component is named "store"`},
		{shop, "summary:", "summry:", `:2:1: unknown key "summry"; did you mean "summary"?`},
		{shop, "memory: 512M", "memory: 512", `:3:31: "memory" has no unit`},
		{shop, "memory: 512M", "ram: 512", `did you mean "memory"?`},
		{shop, "default: 2", "default: 10", `:4:29: "default" is not between`},
		{shop, "default: 4", "default: 0", ":7:33: the default must be at least 1"},
		{shop, "type: secret, ", "", "only a secret can be generated"},
		{shop, "port: records", "port: recrods", `:13:11: no component provides the port "recrods"; did you mean "records"?`},
		{shop, "default: depot", "default: relay", `:14:14: there is no provider "relay"`},
		{shop, "tables:", "table:", `does not accept "table"; did you mean "tables"?`},
		{shop, "{{ .Self.Service }}", "a b", `for depot, "name" must be made of`},
		{shop, ".Self.Service", ".Self.Address", "a value to send cannot use .Self.Address"},
		{shop, "packages: [curl]", "package: [curl]", `:20:9: unknown action "package"; did you mean "packages"?`},
		{shop, "packages: [curl]", "packages: [--force]", `cannot use "--force"`},
		{shop, "packages: [curl]", `directory: "/{{ .Var.title }}"`, ":20:20: a cacheable state cannot use .Var.title"},
		{shop, "cacheable: true", "unique: /etc/shop", `only a cacheable state can have "unique"`},
		{shop, "cacheable: true", "cacheable: true\n    unique: [etc/shop]", "must be an absolute path"},
		{shop, "20m", "20", "with a unit"},
		{shop, "serves: [shop-http]", "serves: [shop-htp]", `:24:14: unknown port "shop-htp"`},
		{shop, "    serves: [shop-http]\n", "", `:10:3: no state serves the port`},
		{shop, "    from: installed", "    from: installed\n    enter: {file: /a, template: shop.ini}", `shop.ini:3:1: the state "frozen" does not need "database"`},
		{shop, "template: shop.ini", "template: shop.in", `has no file "shop.in"; did you mean "shop.ini"?`},
		{shop, "template: shop.ini", "template: ../depot/component.yaml", "outside the component's folder"},
		{shop, "/etc/shop.ini", "etc/shop.ini", "absolute path"},
		{shop, "mode: 640", "mode: 648", "not an octal mode"},
		{shop, ".Self.First", ".Self.Frist", `:28:13: unknown field .Self.Frist; did you mean "First"?`},
		{shop, ".Self.First", ".Client.Name", "no .Client here"},
		{shop, `"{{ .Var.password }}"`, "{{ .Var.password }}", "single quotes"},
		{shop, "- service: shop", "- {service: shop, run: setup.sh}", `cannot be both "service" and "run"`},
		{shop, "tcp: 8080", "tcp: 80800", "PORT or HOST:PORT"},
		{shop, "from: installed", "from: frozen", `:34:11: unknown earlier state "frozen"`},
		{shop, "name: frozen", "name: active", `already a state "active"`},
		{shop, "goal: active", "goal: activ", `:35:7: unknown state "activ"`},
		{ini, ".Var.title", ".Var.titel", `shop.ini:2:1: unknown variable "titel"; did you mean "title"?`},
		{ini, ".Var.title", ".Out.tokn", `unknown output "tokn"`},
		{ini, "database.host", "database.hots", `shop.ini:3:1: unknown records value "hots"`},
		{ini, ".Use.database.host", "shout 1", "shop.ini:3:1: cannot use the template"},
		{depot, "via: relay", "via: rely", `:4:10: unknown component "rely"; did you mean "relay"?`},
		{depot, "via: relay", "via: shop", `"shop" is not an adapter`},
		{depot, "Values.name", "Values.namez", `unknown accepted value "namez"`},
		{depot, "    via", "\tvia", ":4:1: this line is indented with a tab"},
	} {
		_, err := Load(edited(t, c[0], c[1], c[2]))
		if problems, _ := errors.AsType[diag.List](err); len(problems) != 1 || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%q: got %v, want %q", c[2], err, c[3])
		}
	}
}

func TestScriptsAndTemplatesFromWindowsWork(t *testing.T) {
	dir := edited(t, "shop/setup.sh", "#!/bin/sh\n", "\ufeff#!/bin/sh\r\n")
	check(t, os.WriteFile(filepath.Join(dir, "shop/shop.ini"), []byte("\ufeffa = {{ .Var.title }}\r\n"), 0o600))
	catalog, err := Load(dir)
	check(t, err)
	enter := catalog.Component("shop").State("active").Enter
	if got := render(t, enter[0].Content) + enter[1].Script.Text; got != "a = Shop\n#!/bin/sh\nset -eu\n" {
		t.Errorf("got %q", got)
	}
}

func TestALaterFolderReplacesAComponent(t *testing.T) {
	builtIn, err := Load()
	check(t, err)
	catalog, err := Load(sample, filepath.Join(edited(t, "shop/component.yaml", "An application", "Mine"), "shop"))
	check(t, err)
	if got := catalog.Component("shop").Summary; got != "Mine with a database" || len(catalog.Components()) != len(builtIn.Components())+3 {
		t.Errorf("got %q among %v", got, names(catalog.Components()))
	}
}

func TestAStoredPartOfACatalogLoads(t *testing.T) {
	whole, err := Load(sample)
	check(t, err)
	stored := fstest.MapFS{}
	for name, data := range whole.Component("shop").Files {
		stored["shop/"+name] = &fstest.MapFile{Data: data}
	}
	part, err := LoadFS(stored)
	check(t, err)
	if got := part.Component("shop").Requirement("database").Default; got != "" {
		t.Errorf("the default %q is not in the catalog", got)
	}
}

func TestUnusableFoldersAreNamed(t *testing.T) {
	linked, misnamed, large := edited(t, "shop/setup.sh", "", ""), edited(t, "shop/setup.sh", "", ""), edited(t, "shop/setup.sh", "", "")
	check(t, os.Symlink("../depot/component.yaml", filepath.Join(linked, "shop/other")))
	check(t, os.Rename(filepath.Join(misnamed, "shop/component.yaml"), filepath.Join(misnamed, "shop/component.yml")))
	check(t, os.Truncate(filepath.Join(large, "shop/setup.sh"), maxFolderSize))
	for dir, want := range map[string]string{
		linked: "escapes", misnamed: "has no component.yaml", large: "limit of 16 MiB", t.TempDir(): "no component here", "nowhere": "no such file",
	} {
		if _, err := Load(dir); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	files := fstest.MapFS{"shop/shop.ini": {Data: []byte("{{ .Var.title }}")}, "shop/setup.sh": {}}
	for _, name := range []string{"shop", "depot", "relay"} {
		data, err := os.ReadFile(filepath.Join(sample, name, componentFile))
		check(f, err)
		files[name+"/"+componentFile] = &fstest.MapFile{Data: data}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		files["shop/"+componentFile].Data = data
		catalog, err := LoadFS(files)
		if _, ok := errors.AsType[diag.List](err); ok {
			return
		}
		check(t, err)
		if shop := catalog.Component("shop"); len(shop.Path(shop.Goal)) == 0 {
			t.Fatal("the goal cannot be reached")
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		_, err := Load()
		check(b, err)
	}
}
