//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
)

// TestAppLooks checks that every page fits a wide and a narrow window, and that its controls have names.
// With APP_PICTURES set to a folder it saves each page there in both themes. docs/app.png is conversation-wide-light.png.
func TestAppLooks(t *testing.T) {
	m, store := sampleMachine(t, 70)
	b := serveAndOpen(t, m)
	b.looks("list", "/")
	b.looks("filters", "/?folder=/home/dev/shop", "Filter & sort")
	b.open("/")
	b.click(".row", refundTitle)
	b.see("h1", refundTitle)
	b.looks("conversation", b.text("location.pathname"), "billing/split.go")
	b.click(".row", erasedTitle)
	b.see("h1", erasedTitle)
	b.looks("revisions", b.text("location.pathname"), "3 revisions")
	b.looks("search", "/search?q=test")
	b.looks("no-match", "/search?q=qoukka")
	b.looks("usage", "/usage")
	b.open("/memory")
	b.looks("memory", b.text(`$(".row").pathname`))
	b.looks("settings", "/settings")
	b.looks("error", "/c/nothing")

	crowded := store.NewSession(goosetest.Session{Type: "sub_agent"}, goosetest.User(goosetest.Text("A wombat")), goosetest.Assistant(goosetest.Text("Noted.")))
	m.Hansard("import")
	store.Truncate(crowded, 1)
	m.Hansard("import")
	store.Remove(crowded)
	m.Hansard("import")
	b.looks("badges", "/c/"+crowded+"?revision=1")
	b.looks("search-badges", "/search?q=noted")

	fresh := realgoose.New(t)
	fresh.Env["GOOSE_PATH_ROOT"] = m.Root
	serveAndOpen(t, fresh).looks("welcome", "/")
}

func (b *tab) looks(name, path string, unfold ...string) {
	b.t.Helper()
	b.open(path)
	for _, summary := range unfold {
		b.click("summary", summary)
	}
	b.until(`!$$("[data-load]").some((slot) => slot.checkVisibility() && inView(slot))`)
	if unnamed := b.text(`$$("a, button, input, select, summary").filter((e) => e.type !== "hidden" &&
		!(e.ariaLabel || e.labels?.length || !e.matches("select") && e.textContent.trim() || e.querySelector("[alt]"))).map((e) => e.outerHTML)`); unnamed != "" {
		b.t.Errorf("%s has controls with no name: %s", name, unnamed)
	}
	for _, window := range []struct {
		name          string
		width, height int64
	}{{"narrow", 390, 800}, {"wide", 1440, 900}} {
		if b.resize(window.width, window.height); name == "usage" {
			b.resize(window.width, 1400)
		}
		if spills := b.text(`$$("html, main, #list, #transcript, .facts, .actions").filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.className || e.tagName)`); spills != "" {
			b.t.Errorf("%s is too wide for a %s window: %s", name, window.name, spills)
		}
		b.savePictures(name + "-" + window.name)
	}
}

func (b *tab) savePictures(name string) {
	b.t.Helper()
	folder := os.Getenv("APP_PICTURES")
	if folder == "" {
		return
	}
	b.do(chromedp.MouseEvent("mouseMoved", 0, 0))
	for _, scheme := range []string{"dark", "light"} {
		b.prefer(scheme)
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.check(err)
		b.check(os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), picture, 0o600))
	}
}
