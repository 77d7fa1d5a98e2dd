package picture

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
)

// site has a cache in front of some web machines, which reach a database through a proxy each.
func site(webs int) Input {
	in := Input{Title: "site", Public: []report.PublicPort{{Service: "cache", Port: 80, Scheme: "http"}}}
	add := func(n int, services ...string) {
		in.Machines = append(in.Machines, report.Machine{Name: fmt.Sprint("m", len(in.Machines)+1), Offer: "small", Cost: 600,
			Instances: each(services, func(s string) report.Instance { return report.Instance{Name: fmt.Sprint(s, "-", n), Service: s} })})
	}
	add(1, "db")
	add(1, "cache")
	for n := 1; n <= webs; n++ {
		add(n, "proxy", "web")
		web, proxy := fmt.Sprint("web-", n), fmt.Sprint("proxy-", n)
		in.Bindings = append(in.Bindings,
			report.Binding{Port: "http", Requirer: "cache-1", Provider: web}, report.Binding{Port: "sql", Requirer: web, Provider: proxy},
			report.Binding{Port: "sql", Requirer: web, Provider: "db-1", Indirect: true}, report.Binding{Port: "sql", Requirer: proxy, Provider: "db-1"})
	}
	return in
}

// textOf checks that an SVG is well formed and fit for a strict policy, and returns its text.
func textOf(t rapid.TB, svg []byte) string {
	var text strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, svg)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains(strings.Fields("svg title desc g rect circle path text"), token.Name.Local) {
				t.Fatalf("there is a %s element", token.Name.Local)
			}
			for _, a := range token.Attr {
				if name := a.Name.Local; name == "style" || name == "id" || strings.HasPrefix(name, "on") {
					t.Fatalf("there is a %s attribute", name)
				}
			}
		}
	}
}

func TestTextGoesFromTheFrontDownToTheData(t *testing.T) {
	in := site(48)
	in.Simulated, in.Live = true, map[string]Live{"web-1": {"active", Done}, "web-2": {"active", Done}, "web-9": {"installed", Failed}}
	want := `site · 50 machines · simulated: no real machines
m2 · small · 6/mo
  • cache-1
m3, m4 … m50 (× 48) · small · 6/mo each
  • web · 2 active, 1 failed (installed)
  • proxy
m1 · small · 6/mo
  • db-1
public → cache (http 80)
cache → web (http)
proxy → db (sql)
`
	if diff := cmp.Diff(want, Text(in)); diff != "" {
		t.Error(diff)
	}
}

func TestAThousandMachinesTakeNoMoreRoomThanFifty(t *testing.T) {
	size := regexp.MustCompile(`viewBox="[^"]*"`)
	fifty, thousand := SVG(site(48)), SVG(site(998))
	if !bytes.Equal(size.Find(fifty), size.Find(thousand)) || !strings.Contains(textOf(t, thousand), "× 998") {
		t.Errorf("got %s and:\n%s", size.Find(fifty), thousand)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const odd = `"><b>&amp;\N\`
	in := site(2)
	in.Title, in.Machines[0].Name, in.Machines[0].Offer, in.Bindings[0].Port = odd+"\x00\n\xff", odd, odd, odd
	if text := textOf(t, SVG(in)); !strings.Contains(text, odd) {
		t.Errorf("%q is not in %q", odd, text)
	}
	if dot := string(DOT(in)); !strings.Contains(dot, `[label="\"><b>&amp;amp;\\N\\"];`) || strings.Contains(dot, "\x00") {
		t.Errorf("got:\n%s", dot)
	}
}

func TestFileCarriesItsStyleWithoutVariables(t *testing.T) {
	file := Standalone(site(1))
	var parsed struct {
		Style string `xml:"style"`
	}
	if err := xml.Unmarshal(file, &parsed); err != nil || !strings.Contains(parsed.Style, ".lp-card") || strings.Contains(parsed.Style, "var(") {
		t.Errorf("%v in:\n%s", err, file)
	}
}

func anyInput(t *rapid.T) Input {
	var in Input
	var names []string
	service := rapid.SampledFrom([]string{"a", "b", "c", "d", "a-service-with-a-very-long-name-that-no-card-has-room-for"})
	for n, services := range rapid.SliceOfN(rapid.SliceOfN(service, 0, 3), 0, 10).Draw(t, "machines") {
		m := report.Machine{Name: fmt.Sprint("m", n)}
		for _, s := range services {
			names = append(names, fmt.Sprint(s, len(names)))
			m.Instances = append(m.Instances, report.Instance{Name: names[len(names)-1], Service: s})
		}
		in.Machines = append(in.Machines, m)
	}
	instance := rapid.SampledFrom(append(names, "unknown"))
	for range rapid.IntRange(0, 20).Draw(t, "bindings") {
		in.Bindings = append(in.Bindings, report.Binding{Port: "p", Requirer: instance.Draw(t, "from"), Provider: instance.Draw(t, "to")})
	}
	in.Public = each(rapid.SliceOfN(service, 0, 2).Draw(t, "public"), func(s string) report.PublicPort { return report.PublicPort{Service: s} })
	return in
}

func TestAnyDeploymentIsDrawnTheSameTwiceWithNoLaneShared(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := errors.Join(seed.Set("1"), flag.Set("rapid.nofailfile", "true")); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		in := anyInput(t)
		if svg := SVG(in); textOf(t, svg) == "" || !bytes.Equal(svg, SVG(in)) {
			t.Fatalf("the picture is empty, or differs the second time")
		}
		d := &drawing{model: gather(in)}
		d.place()
		trunks := d.route()
		for i, a := range trunks {
			for _, b := range trunks[:i] {
				if a.side == b.side && a.lane == b.lane && a.taps[0].y <= b.taps[len(b.taps)-1].y && b.taps[0].y <= a.taps[len(a.taps)-1].y {
					t.Fatalf("the lines to %s and %s overlap", a.service, b.service)
				}
			}
		}
	})
}

func TestRunShowsHowFarEachInstanceHasCome(t *testing.T) {
	plan := &report.Plan{Machines: site(1).Machines, Steps: []report.Step{
		{ID: 1, Do: "boot", Machine: "m3"},
		{ID: 2, Instance: "web-1", To: "installed"}, {ID: 3, Instance: "web-1", To: "active"},
		{ID: 4, Instance: "db-1", To: "installed"}, {ID: 5, Instance: "db-1", To: "active"},
		{ID: 6, Instance: "proxy-1", To: "active"},
	}}
	in := FromRun(plan, []report.Event{
		{Kind: report.StepDone, Step: 1}, {Kind: report.StepDone, Step: 2}, {Kind: report.StepStarted, Step: 3},
		{Kind: report.StepOutput, Step: 3}, {Kind: report.StepFailed, Step: 4}, {Kind: report.StepSkipped, Step: 5},
	})
	want := map[string]Live{"web-1": {"installed", Working}, "db-1": {"", Failed}, "proxy-1": {"", Waiting}, "cache-1": {"", Done}}
	if diff := cmp.Diff(want, in.Live) + cmp.Diff(Live{"running", Done}, in.MachineLive["m3"]); diff != "" {
		t.Error(diff)
	}
}

func TestStatusShowsALostMachineInWords(t *testing.T) {
	status := &report.Status{State: report.Degraded, Machines: site(9).Machines}
	status.Machines[5].State = "lost"
	if text := textOf(t, SVG(FromStatus(status))); !strings.Contains(text, "1 lost") || !strings.Contains(text, "web · 8 done, 1 failed") {
		t.Errorf("got %s", text)
	}
}

func TestLifecycleShowsEveryBranch(t *testing.T) {
	text := textOf(t, Lifecycle(&knowledgebase.Component{Title: "Store", Goal: "leader", States: []knowledgebase.State{
		{Name: "installed", From: knowledgebase.Absent},
		{Name: "leader", From: "installed", Serves: []string{"sql"}},
		{Name: "follower", From: "installed", Needs: []string{"peer"}},
	}}))
	for _, want := range []string{"leader, after installed, serves sql", "follower, after installed, needs peer", "goal"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %q", want, text)
		}
	}
}

func BenchmarkSVG(b *testing.B) {
	for _, machines := range []int{5, 50, 1000} {
		in := site(machines - 2)
		b.Run(fmt.Sprint(machines), func(b *testing.B) {
			for b.Loop() {
				SVG(in)
			}
		})
	}
}
