//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

// tab is a browser on a running `hansard serve`. An error in the page, or a request to anywhere else, fails the test.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string
	server *exec.Cmd
}

func serveAndOpen(t *testing.T, m *realgoose.Machine) *tab {
	t.Helper()
	b := &tab{t: t, ctx: startChromium(t), server: m.HansardCommand("serve", "--addr", "127.0.0.1:0", "--no-open")}
	stdout, err := b.server.StdoutPipe()
	b.check(err)
	b.check(b.server.Start())
	t.Cleanup(func() {
		_ = b.server.Process.Signal(os.Interrupt)
		_ = b.server.Wait()
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	b.check(err)
	b.origin, _, _ = strings.Cut(address, "/?")
	b.listen()
	b.resize(1440, 900)
	b.do(chromedp.Navigate(strings.TrimSpace(address)))
	return b
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("the browser tests need chromium: %v", err)
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	must.Do(chromedp.Do(ctx))
	return ctx
}

func (b *tab) listen() {
	ctx, stop := context.WithCancel(b.ctx)
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	var listeners sync.WaitGroup
	b.t.Cleanup(func() { stop(); listeners.Wait() })
	listeners.Go(func() {
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleException || message.Type == "error" && !strings.Contains(message.Text, "Failed to load resource")) {
				b.t.Errorf("in the page: %s", message.Text)
			}
		}
	})
	listeners.Go(func() {
		for sent, err := range requests {
			// Chromium draws its own controls with data: pictures.
			if err == nil && !strings.HasPrefix(sent.Request.URL, b.origin+"/") && !strings.HasPrefix(sent.Request.URL, "data:") {
				b.t.Errorf("the page asked for %s", sent.Request.URL)
			}
		}
	})
}

func (b *tab) check(err error) {
	b.t.Helper()
	must.Do(err)
}

const browserPatience = 20 * time.Second

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, browserPatience)
	defer cancel()
	b.check(chromedp.Do(ctx, steps...))
}

func (b *tab) open(path string) { b.t.Helper(); b.do(chromedp.Navigate(b.origin + path)) }

// press sends each key with its character in one event, as a keyboard does. chromedp sends two, so a shortcut would be typed as well.
func (b *tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: kb.Keys[key].Key, Text: kb.Keys[key].Text, WindowsVirtualKeyCode: kb.Keys[key].Windows})
		b.check(err)
	}
}

func (b *tab) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

func (b *tab) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	b.check(err)
}

// scriptHelpers are in reach of every script. "shown" finds a displayed element by selector and text.
const scriptHelpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)],
	shown = (s, text = "") => $$(s).find((e) => e.checkVisibility() && e.textContent.includes(text)),
	inView = (e) => { const r = e?.getBoundingClientRect(); return !!r?.height && r.bottom > 100 && r.top < innerHeight },
	marked = () => [...CSS.highlights.get("found") ?? []];`

func evaluate[V any](b *tab, expression string) (V, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[V]("(async () => {"+scriptHelpers+"return "+expression+"})()", chromedp.EvalAwaitPromise))
}

// text is the value of an expression, as a string.
func (b *tab) text(format string, args ...any) string {
	b.t.Helper()
	text, err := evaluate[string](b, "String("+fmt.Sprintf(format, args...)+")")
	b.check(err)
	return text
}

// until waits for an expression to be true.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(browserPatience); ; time.Sleep(25 * time.Millisecond) {
		holds, err := evaluate[bool](b, "Boolean("+condition+")")
		if holds {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s (%v)\nat %s", condition, err, b.text(`location + "\n" + document.body.innerText.slice(0, 2500)`))
		}
	}
}

func (b *tab) see(selector, text string) { b.t.Helper(); b.until("shown(%q, %q)", selector, text) }

// click uses the mouse, so it reaches only what nothing covers.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.see(selector, text)
	at, err := evaluate[[2]float64](b, fmt.Sprintf(`((e) => { e.scrollIntoView({block: "nearest"}); const r = e.getClientRects()[0];
		return [r.x + r.width / 2, r.y + r.height / 2] })(shown(%q, %q))`, selector, text))
	b.check(err)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// choose sets a field of the open filter menu.
func (b *tab) choose(name, value string) {
	b.t.Helper()
	b.see(".filters [name="+name+"]", "")
	b.text(`((e) => { e.value = %q; e.dispatchEvent(new Event("change", {bubbles: true})) })($(".filters [name=%s]"))`, value, name)
}

func (b *tab) seeRows(titles ...string) {
	b.t.Helper()
	b.until(`$$(".row-title").map((e) => e.textContent).join("|") === %q`, strings.Join(titles, "|"))
}
