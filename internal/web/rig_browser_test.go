package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const patience = 5 * time.Minute

// A browser is a tab in Chromium. A script's exception, or a breach of the content policy, fails its test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	if testing.Short() {
		t.Skip("needs Chromium")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(`cannot find chromium; "make test" installs it`)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	listened := make(chan struct{})
	t.Cleanup(func() {
		closeTab()
		stop()
		<-listened
	})
	err = chromedp.Do(ctx)
	messages := chromedp.Console(ctx)
	go func() {
		defer close(listened)
		for message := range messages {
			if message.IsException() || message.Source == "security" {
				t.Errorf("the browser reports: %s", message)
			}
		}
	}()
	must(t, err)
	return browser{t, ctx}
}

func run[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	must(b.t, err)
	return result
}

func (b browser) open(url string) { b.t.Helper(); run(b, chromedp.Navigate(url)) }

// until waits for an expression to be true, across any loading of pages.
func (b browser) until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState === 'complete' && Boolean("+expression+")")); holds {
			return
		}
	}
	b.t.Fatalf("gave up waiting for %s on:\n%s", expression, b.text("body"))
}

func find(selector string) string { return "document.querySelector(" + strconv.Quote(selector) + ")" }

func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.until(find(selector) + "?.textContent.includes(" + strconv.Quote(text) + ")")
}

func (b browser) text(selector string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string](find(selector)+".innerText"))
}

func (b browser) has(selector string) bool {
	b.t.Helper()
	return run(b, chromedp.Evaluate[bool](find(selector)+" !== null"))
}

// click uses the mouse, so it misses an element that is covered.
func (b browser) click(selector string) {
	b.t.Helper()
	b.until(find(selector))
	at := run(b, chromedp.Evaluate[[2]float64](`(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+find(selector)+")"))
	run(b, chromedp.MouseClickXY(at[0], at[1]))
}

// leave does something that must lead to another page, and waits for that.
func (b browser) leave(act func()) {
	b.t.Helper()
	run(b, chromedp.Evaluate[bool]("window.left = true"))
	act()
	b.until("!window.left")
}

func (b browser) follow(selector string) { b.t.Helper(); b.leave(func() { b.click(selector) }) }

// press types into whatever has the focus.
func (b browser) press(keys string) { b.t.Helper(); run(b, chromedp.KeyEvent(keys)) }

func (b browser) enter(keys string) {
	b.t.Helper()
	b.until("document.activeElement !== document.body")
	b.leave(func() { b.press(keys + "\r") })
}

// audit runs axe-core on the page, light on a desktop and dark on a phone. If LIPARI_SCREENSHOTS names a
// folder, it tries the other two as well and leaves a screenshot of each there.
func (b browser) audit(name string) {
	b.t.Helper()
	axe, err := os.ReadFile("testdata/axe-core/axe.min.js")
	must(b.t, err)
	run(b, chromedp.Evaluate[bool](string(axe)+";true"))
	folder := os.Getenv("LIPARI_SCREENSHOTS")
	for i, look := range []struct {
		scheme string
		width  int64
	}{{"light", 390}, {"dark", 1280}, {"dark", 390}, {"light", 1280}} {
		if i < 2 && folder == "" {
			continue
		}
		b.look(look.scheme, look.width)
		label := fmt.Sprintf("%s-%s-%d", name, look.scheme, look.width)
		if folder != "" {
			must(b.t, os.WriteFile(filepath.Join(folder, label+".png"), run(b, chromedp.FullScreenshot(100)), 0o600))
		}
		if i >= 2 {
			for _, finding := range run(b, chromedp.Evaluate[[]string](findings, chromedp.EvalAwaitPromise)) {
				b.t.Errorf("%s: %s", label, finding)
			}
		}
	}
}

const findings = `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => [
	...violations.map(v => v.impact + " " + v.id + ": " + v.nodes.slice(0, 3).map(n => n.target + " " + n.failureSummary).join("; ")),
	...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
])`

func (b browser) look(scheme string, width int64) {
	run(b, chromedp.EmulateViewport(width, 800))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	must(b.t, err)
	run(b, chromedp.Evaluate[bool]("scrollTo(0, 0), document.fonts.ready.then(() => true)", chromedp.EvalAwaitPromise))
}
