package tosca

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func corpus(t *testing.T) string {
	t.Helper()
	shared := os.Getenv("LIPARI_SHARED")
	if shared == "" {
		t.Skip("needs the corpus in $LIPARI_SHARED")
	}
	return filepath.Join(shared, "corpus", "tosca")
}

func TestVerdictsAgreeWithTheCorpus(t *testing.T) {
	root := corpus(t)
	table, err := os.ReadFile(filepath.Join(root, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	total, agreed := map[string]int{}, map[string]int{}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		name, valid, basis := fields[0], fields[1] == "accept", fields[2]
		_, err := Load(t.Context(), filepath.Join(root, name), Options{})
		if total[basis]++; (err == nil) == valid {
			agreed[basis]++
		} else {
			t.Logf("%s: expected to %s it, got: %v", name, fields[1], err)
		}
	}
	for _, basis := range []string{"oasis", "two-parsers"} {
		t.Logf("%s: %d of %d", basis, agreed[basis], total[basis])
		if total[basis] == 0 || agreed[basis]*100 < total[basis]*92 {
			t.Errorf("%s: fewer than 92%% agree", basis)
		}
	}
}

func TestEveryFileOfTheCorpusGetsAVerdictWithPositions(t *testing.T) {
	root := corpus(t)
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		ending := filepath.Ext(name)
		if err != nil || entry.IsDir() || ending == ".txt" || ending == ".tsv" || ending == ".tosca" && testing.Short() {
			return err
		}
		_, err = Load(t.Context(), name, Options{})
		for _, p := range problemsOf(t, err) {
			if p.At.File == "" || p.At.Line == 0 && ending != ".zip" {
				t.Errorf("%s: no position in %q", name, p)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

var namesALack = regexp.MustCompile(`there is no (\w+ type|ArtifactTemplate|RequirementType) "`)

func TestWineryTemplatesResolveOrNameWhatTheyLack(t *testing.T) {
	root := corpus(t)
	if testing.Short() {
		t.Skip("reads a repository for each template")
	}
	// Some of RADON's templates break the rules of their own types, as by leaving out a required property.
	for repository, faulty := range map[string]int{"radon-particles": 11, "opentosca": 0, "opentosca-public": 0} {
		names, _ := filepath.Glob(filepath.Join(root, repository, "servicetemplates/*/*/ServiceTemplate.tosca"))
		resolved, lacking := 0, 0
		for _, name := range names {
			_, err := Load(t.Context(), name, Options{TypePath: []string{filepath.Join(root, "opentosca-public")}})
			switch {
			case err == nil:
				resolved++
			case namesALack.MatchString(err.Error()):
				lacking++
			default:
				t.Logf("%s: %v", name, err)
			}
		}
		t.Logf("%s: of %d templates, %d resolve and %d name what they lack", repository, len(names), resolved, lacking)
		if len(names) == 0 || len(names)-resolved-lacking > faulty {
			t.Errorf("%s: more than %d have other errors", repository, faulty)
		}
	}
}
