package builder

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

func input(t *testing.T, start string) Input {
	t.Helper()
	catalog, err := knowledgebase.Load()
	if err != nil {
		t.Fatal(err)
	}
	in := Input{
		Catalog: catalog, Answers: map[string]string{},
		Facts: Facts{Targets: []Target{{Kind: "local"}, {Kind: "simulated", Fallback: true}}},
	}
	if start != "" {
		if in.Start, err = design.Parse("blog.yaml", []byte(start)); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

// converse answers each question from given, or else with its default, and returns those asked.
func converse(t *testing.T, in Input, given map[string]string) (asked []string, file string) {
	t.Helper()
	for {
		out := Build(in)
		if out.Next == nil {
			return asked, string(out.Design.Marshal())
		}
		q := out.Next
		if slices.Contains(asked, q.ID) || q.Help == "" || q.Default == "" && q.Kind != design.AskMany {
			t.Fatalf("the question is repeated, or lacks help or a default: %+v", q)
		}
		asked, in.Answers[q.ID] = append(asked, q.ID), q.Default
		if answer, found := given[q.ID]; found {
			in.Answers[q.ID] = answer
		}
	}
}

func TestAPlainBlogTakesFourQuestions(t *testing.T) {
	asked, file := converse(t, input(t, ""), nil)
	if diff := cmp.Diff([]string{"front", "replicas.wordpress", "use.wordpress.database", "name"}, asked); diff != "" {
		t.Error(diff)
	}
	if want := "services:\n  wordpress:\n    use: {database: mariadb}\n  mariadb: {}\n"; !strings.HasSuffix(file, want) {
		t.Errorf("the design is:\n%s", file)
	}
}

const farm = `version: 1
name: my-farm
target: local
services:
  varnish:
    use: {backend: wordpress}
  wordpress:
    replicas: 2
    use: {database: galera, files: nfs-server}
  galera:
    replicas: 3
  nfs-server: {}
placement:
  apart:
    - [wordpress, galera]
    - [wordpress, nfs-server]
`

func TestTheFarmComesOutTheSameFromEitherFront(t *testing.T) {
	want := string(input(t, farm).Start.Marshal())
	for _, front := range []string{"varnish", "WordPress"} {
		_, file := converse(t, input(t, ""), map[string]string{
			"front": front, "replicas.wordpress": "2", "use.wordpress.database": "galera",
			"apart": "wordpress+nfs-server, wordpress+galera", "name": "My Farm",
		})
		if diff := cmp.Diff(want, file); diff != "" {
			t.Errorf("from %s: %s", front, diff)
		}
	}
}

func TestWhatAStartingDesignSettlesIsNotAsked(t *testing.T) {
	if asked, _ := converse(t, input(t, farm), nil); len(asked) > 0 {
		t.Errorf("asked %q", asked)
	}
	asked, _ := converse(t, input(t, "services: {wordpress: {replicas: 1}}"), nil)
	if diff := cmp.Diff([]string{"use.wordpress.database"}, asked); diff != "" {
		t.Error(diff)
	}
}

func TestRevisitingKeepsTheDesignUntilAnAnswerDiffers(t *testing.T) {
	in := input(t, farm)
	in.Revisit = true
	if _, file := converse(t, in, nil); file != string(in.Start.Marshal()) {
		t.Errorf("the defaults changed the design:\n%s", file)
	}
	clear(in.Answers)
	_, file := converse(t, in, map[string]string{"use.wordpress.database": "mariadb"})
	if strings.Contains(file, "galera") || !strings.Contains(file, "[wordpress, nfs-server]") {
		t.Errorf("galera and its rule should go, and the other rule stay:\n%s", file)
	}
}

func TestTheTargetIsAskedWhenTheRealOneCannotBeUsed(t *testing.T) {
	in := input(t, "services: {mariadb: {}}")
	in.Facts.Targets[0].Obstacle = "this is not Linux"
	q := Build(in).Next
	if q == nil || q.Default != "simulated" || !strings.Contains(q.Choices[0].Help, "this is not Linux") {
		t.Errorf("got %+v", q)
	}
}

func TestATakenNameIsNeitherOfferedNorAccepted(t *testing.T) {
	in := input(t, "")
	in.Facts.Taken = []string{"wordpress"}
	in.Answers = map[string]string{"front": "", "replicas.wordpress": "", "use.wordpress.database": "", "name": "wordpress"}
	if q := Build(in).Next; q == nil || q.Default != "wordpress-2" {
		t.Errorf("got %+v", q)
	}
}

func TestEveryPathThroughTheQuestionsGivesASoundDesign(t *testing.T) {
	random, in := rand.New(rand.NewPCG(3, 4)), input(t, "")
	for range 100 {
		clear(in.Answers)
		for out := Build(in); ; out = Build(in) {
			reread, err := design.Parse("blog.yaml", out.Design.Marshal())
			if err == nil {
				_, err = topology.Resolve(in.Catalog, reread)
			}
			if err != nil {
				t.Fatalf("after %v: %v", in.Answers, err)
			}
			q := out.Next
			if q == nil {
				break
			}
			in.Answers[q.ID] = q.Default
			if len(q.Choices) > 0 {
				in.Answers[q.ID] = q.Choices[random.IntN(len(q.Choices))].Value
			} else if q.Kind == design.AskNumber {
				in.Answers[q.ID] = strconv.Itoa(min(q.Max, q.Min+random.IntN(3)))
			}
		}
	}
}
