package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Guard lets through only the browser of the person who started the server.
type Guard struct {
	next    http.Handler
	address *net.TCPAddr
	// token and ticket are each exchanged for a cookie that is signed with key. The ticket works once.
	token, ticket, key string
	ticketUsed         atomic.Bool
}

// NewGuard guards a handler that is served at an address. Its secrets last as long as it does.
func NewGuard(next http.Handler, address *net.TCPAddr) *Guard {
	return &Guard{next: next, address: address, token: rand.Text(), ticket: rand.Text(), key: rand.Text()}
}

// URL lets in any browser that opens it.
func (g *Guard) URL() string { return "http://" + g.address.String() + "/?token=" + g.token }

// URLForOneUse is for a command line, which other users of the machine can read.
func (g *Guard) URLForOneUse() string { return "http://" + g.address.String() + "/?token=" + g.ticket }

// IsLoopback reports whether a host, without a port, can only be this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (g *Guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "X-DNS-Prefetch-Control": "off",
		"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
	} {
		w.Header().Set(name, value)
	}
	token := r.URL.Query().Get("token")
	switch {
	case !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
		http.Error(w, "hansard answers only to localhost and loopback addresses.", http.StatusForbidden)
	case fromElsewhere(r):
		http.Error(w, "hansard answers only to its own pages.", http.StatusForbidden)
	case token != "" && (g.knows(r) || same(token, g.token) || g.takesTicket(r, token)):
		g.admit(w, r)
	case g.knows(r):
		g.next.ServeHTTP(w, r)
	default:
		http.Error(w, "Open the address that `hansard serve` printed. It holds a token, which changes at each start.", http.StatusUnauthorized)
	}
}

// fromElsewhere lets other sites, other ports among them, do nothing but link to a page.
func fromElsewhere(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return origin != "http://"+r.Host
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

// cookieName has the port, because a browser shares cookies among the ports of a host.
func (g *Guard) cookieName() string { return "hansard-" + strconv.Itoa(g.address.Port) }

// session differs from user to user, because a server on another port can be sent the cookie.
func (g *Guard) session(r *http.Request) string {
	signer := hmac.New(sha256.New, []byte(g.key))
	signer.Write([]byte(peer(r.Context())))
	return hex.EncodeToString(signer.Sum(nil))
}

func (g *Guard) takesTicket(r *http.Request, token string) bool {
	user := peer(r.Context())
	return same(token, g.ticket) && (user == "" || user == strconv.Itoa(os.Getuid())) && !g.ticketUsed.Swap(true)
}

func (g *Guard) knows(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookieName())
	return err == nil && same(cookie.Value, g.session(r))
}

func (g *Guard) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: g.cookieName(), Value: g.session(r), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	target := address{r.URL.EscapedPath(), r.URL.Query()}.With("token", "")
	http.Redirect(w, r, "http://"+r.Host+target.String(), http.StatusSeeOther)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
