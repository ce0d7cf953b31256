package realgoose

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"hansard/internal/goosetest"
)

// Endpoint is a scripted OpenAI-compatible model on loopback that records what it is sent.
type Endpoint struct {
	URL string

	mu       sync.Mutex
	script   script
	requests []Request
}

// NewEndpoint serves until the test ends.
func NewEndpoint(t testing.TB, rules ...Rule) *Endpoint {
	e := &Endpoint{script: script{rules: slices.Clone(rules), nextStep: map[string]int{}}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", e.complete)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model"}]}`, goosetest.DefaultModel)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	e.URL = server.URL
	return e
}

// Script adds rules. Of two that match at the same place, the later one wins.
func (e *Endpoint) Script(rules ...Rule) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.script.rules = append(e.script.rules, rules...)
}

// Requests returns the requests of one kind so far, oldest first.
func (e *Endpoint) Requests(kind Kind) []Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.requests), func(r Request) bool { return r.Kind != kind })
}

func (e *Endpoint) complete(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(r.Body)
	request, err := parseRequest(body)
	if err := cmp.Or(readErr, err); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	step := e.record(request)
	select {
	case <-time.After(step.Delay):
	case <-r.Context().Done():
		return
	}
	if step.Status != 0 {
		fail(w, step.Status, cmp.Or(step.Text, "failed"))
		return
	}
	respond(w, request, step)
}

func (e *Endpoint) record(request Request) Step {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.requests = append(e.requests, request)
	return e.script.answer(request)
}
