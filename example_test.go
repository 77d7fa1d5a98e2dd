package lipari_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lipari-deploy/lipari"
)

// must ends an example at an error, which a real program would handle.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A folder of components extends the built-in catalog.
func ExampleOpen() {
	ctx := context.Background()
	assistant := must(lipari.Open(ctx, lipari.Options{Catalogs: []string{"testdata/components"}}))
	defer assistant.Close()

	for _, c := range assistant.Components() {
		if c.Name == "beacon" {
			fmt.Printf("%s: %s\n", c.Name, c.Summary)
		}
	}
	// Output: beacon: Says that it is there
}

// WordPress needs a web server and a database, which Lipari adds.
func ExampleAssistant_Solve() {
	ctx := context.Background()
	assistant := must(lipari.Open(ctx, lipari.Options{}))
	defer assistant.Close()

	design := must(assistant.ParseDesign("blog.yaml", []byte("{target: simulated, services: [wordpress]}")))
	layout := must(assistant.Solve(ctx, lipari.Request{Design: design}))
	fmt.Println("cents a month:", layout.Cents, "optimal:", layout.Optimal)
	for _, m := range layout.Machines {
		for _, i := range m.Instances {
			fmt.Println(m.Name, m.Offer, i.Component)
		}
	}
	// Output:
	// cents a month: 600 optimal: true
	// m1 small wordpress
	// m1 small apache
	// m1 small mariadb
}

// A plan asks for the values that its design leaves open.
func ExampleAssistant_Plan() {
	ctx := context.Background()
	assistant := must(lipari.Open(ctx, lipari.Options{Catalogs: []string{"testdata/components"}}))
	defer assistant.Close()

	request := lipari.Request{Design: must(assistant.ReadDesign(ctx, "testdata/beacons.yaml")), Answers: map[string]string{}}
	for _, question := range must(assistant.Plan(ctx, request)).Missing {
		fmt.Println("missing:", question.Name)
		request.Answers[question.Name] = "hello"
	}
	for _, step := range must(assistant.Plan(ctx, request)).Steps {
		if len(step.After) == 0 {
			fmt.Println("starts at once:", step.Title)
		}
	}
	// Output:
	// missing: beacon.message
	// starts at once: boot m1 (small, debian-12)
	// starts at once: boot m2 (small, debian-12)
}

// The simulated target runs the real plan on no machines.
func ExampleAssistant_Launch() {
	ctx := context.Background()
	assistant := must(lipari.Open(ctx, lipari.Options{}))
	defer assistant.Close()

	design := must(assistant.ParseDesign("blog.yaml", []byte("{target: simulated, services: [wordpress]}")))
	plan := must(assistant.Plan(ctx, lipari.Request{Design: design}))
	run := must(assistant.Launch(ctx, plan, lipari.LaunchOptions{}))
	left := len(plan.Steps)
	for event, err := range run.Events(ctx) {
		switch {
		case err != nil:
			log.Print(err)
		case event.Kind == lipari.StepDone:
			left--
		case event.Kind == lipari.RunEnded && len(event.Endpoints) > 0:
			fmt.Println("steps left:", left, "URL:", event.Endpoints[0].URL)
		}
	}
	fmt.Println("launched, with error", run.Wait())

	removal := must(assistant.PlanRemoval(ctx, plan.Deployment))
	fmt.Println("removed, with error", must(assistant.Launch(ctx, removal, lipari.LaunchOptions{})).Wait())
	// Output:
	// steps left: 0 URL: http://m1.simulated.invalid
	// launched, with error <nil>
	// removed, with error <nil>
}
