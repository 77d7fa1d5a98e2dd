package web_test

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// serve builds the programs, runs "lipari serve" and returns the link that it prints. When the test ends,
// an interrupt must end it cleanly.
func serve(t *testing.T) (link string) {
	programs, home := t.TempDir(), t.TempDir()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", programs, "../../cmd/...")
	build.Env, build.Stderr = slices.Concat(userEnvironment, []string{"CGO_ENABLED=0"}), os.Stderr
	must(t, build.Run())
	lipari := func(args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, "lipari"), append(args, "--catalog", catalog)...)
		cmd.Env = append(os.Environ(), "LIPARI_HOME="+home, "LIPARI_CACHE="+cmp.Or(os.Getenv("LIPARI_CACHE"), filepath.Join(userCache, "lipari")))
		return cmd
	}
	server := lipari("serve", "--listen", "localhost:0")
	server.Stderr = os.Stderr
	output, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() {
		if err := cmp.Or(server.Process.Signal(os.Interrupt), server.Wait()); err != nil {
			t.Errorf("serve did not end cleanly: %v", err)
		}
		if t.Failed() {
			said, _ := lipari("down", "journal", "--yes").CombinedOutput()
			t.Logf("cleaning up: %s", said)
		}
	})
	link, err = bufio.NewReader(output).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(link)
}

func TestClicksLeadFromAnEmptyHomeToARealSiteAndBack(t *testing.T) {
	b := newBrowser(t)
	b.open(serve(t))
	b.follow("#new")
	for b.has("#question") {
		switch {
		case b.has("[type=radio][value=wordpress]"):
			b.click("[type=radio][value=wordpress]")
		case b.has("[name=question][value=name]"):
			run(b, chromedp.Evaluate[bool](find("#value")+".select(), "+find("#value")+".focus(), true"))
			b.press("journal")
		}
		b.follow("#continue")
	}
	b.follow("#continue")
	b.sees("main", "target local")

	b.follow("[href$='/edit']")
	run(b, chromedp.Evaluate[string](`design.value = design.value.replace("services:\n", "$&  hiccup: {}\n")`))
	b.follow("#continue")
	b.follow("#deploy")
	b.until(find(".step.good"))
	run(b, chromedp.Reload())
	if !b.has("#summary[data-state=running]") || !b.has(".step.good") || !b.has(".log .run-started") {
		t.Fatalf("a reload in mid-run shows:\n%s", b.text("main"))
	}

	b.until(find("#replay"))
	b.sees("#summary .notice", "hiccup-1")
	b.click("#summary .notice a")
	b.sees("#console-title", "hiccup-1")
	b.sees("#log", `<b id="markup">not this time</b>`)
	b.follow("#retry")
	b.until(find("#replay"))
	if heading := b.text("h1"); heading != "journal is up" {
		t.Fatalf("the retry ended with:\n%s", b.text("main"))
	}

	b.follow("#onward")
	b.sees("#health .badge.good", "Ready")
	page, endpoint := run(b, chromedp.Location()), run(b, chromedp.Evaluate[string](find(".endpoint")+".href"))
	b.open(endpoint)
	b.sees("body", "My site")

	b.open(page)
	b.follow("#remove")
	b.enter("journal")
	b.sees("h1", "journal is removed")
	b.until(find("#replay"))
	b.follow("#onward")
	b.until(find(".hero"))
}
