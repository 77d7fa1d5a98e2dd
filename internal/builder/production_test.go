package builder

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/internal/topology"
)

func TestARealTargetIsOfferedAllThatProductionNeeds(t *testing.T) {
	_, key, err := sshlink.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	in := input(t, "")
	in.Start = &design.Design{Target: design.Target{Kind: "aws", Settings: map[string]string{"region": "eu-west-1"}}}
	given := map[string]string{
		"domain": "Example.com, www.example.com", "backups": "s3://kept/blog", "colleagues": "ops " + key + " laptop\n", "volume.mariadb": "50 GB",
		"set.https.acme": "yes", "set.https.acme_accept_terms": "yes", "set.https.acme_email": "ops@example.com",
	}
	out := Build(in)
	for ; out.Next != nil; out = Build(in) {
		q := out.Next
		if _, again := in.Answers[q.ID]; again {
			_, err := q.Accept(in.Answers[q.ID])
			t.Fatalf("%s is asked again: %v", q.ID, err)
		}
		for _, c := range q.Choices {
			if q.ID == "production" {
				given[q.ID] += c.Value + ","
			}
		}
		if _, err := q.Accept("http://not right"); q.ID == "domain" && (err == nil || strings.Contains(err.Error(), "answer:")) {
			t.Errorf("a bad domain gives %v", err)
		}
		in.Answers[q.ID] = given[q.ID]
	}
	file := string(out.Design.Marshal())
	for _, line := range []string{
		"domain: [example.com, www.example.com]", "acme_accept_terms: 'true'", "volume: 50GiB", "volume: 20GiB", "mail: mail", "s3://kept/blog", key, "protect: true", "repair: automatic",
	} {
		if !strings.Contains(strings.ReplaceAll(file, `"`, ""), line) {
			t.Errorf("the design lacks %q:\n%s", line, file)
		}
	}
	d, err := design.Parse("site.yaml", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := topology.Resolve(in.Catalog, d)
	if err != nil {
		t.Fatal(err)
	}
	_, questions, err := filler.Fill(resolved, filler.Sources{})
	var asked []string
	for _, q := range questions {
		asked = append(asked, q.ID)
	}
	slices.Sort(asked)
	want := "alerts.mail alerts.smtp_host alerts.smtp_password alerts.smtp_user alerts.webhook backups.access_key backups.secret_key mail.from mail.host"
	if diff := cmp.Diff(want, strings.Join(asked, " ")); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestProductionIsOfferedForAChosenComponent(t *testing.T) {
	in := input(t, "")
	in.Start = &design.Design{
		Target:   design.Target{Kind: "aws", Settings: map[string]string{"region": "eu-west-1"}},
		Services: []design.Service{{Name: "wordpress", Component: "wordpress", Replicas: 2}},
	}
	in.Answers = map[string]string{"production": "domain,https,volumes", "domain": "example.com", "set.https.acme": "yes", "set.https.acme_accept_terms": "no"}
	d := Build(in).Design
	if front := d.Service("https"); front == nil || len(front.Set) > 0 {
		t.Fatalf("terms that are declined give:\n%s", d.Marshal())
	}
	if d.Service("wordpress").Volume.GiB > 0 || d.Service("nfs-server").Volume.GiB == 0 {
		t.Errorf("the volume is not the file server's alone:\n%s", d.Marshal())
	}
}
