package web

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	guard := NewGuard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 4267})
	askAs := func(user int, method, target string, headers ...string) *httptest.ResponseRecorder {
		ctx := context.WithValue(t.Context(), peerKey{}, func() string { return strconv.Itoa(user) })
		request, response := httptest.NewRequestWithContext(ctx, method, target, nil), httptest.NewRecorder()
		for pair := range slices.Chunk(headers, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		guard.ServeHTTP(response, request)
		return response
	}
	ask := func(method, target string, headers ...string) *httptest.ResponseRecorder {
		return askAs(os.Getuid(), method, target, headers...)
	}
	other := os.Getuid() + 1
	admitted := ask("GET", guard.URL()+"&sort=cost")
	cookie := admitted.Result().Cookies()[0]
	if to := admitted.Header().Get("Location"); to != "http://127.0.0.1:4267/?sort=cost" || !cookie.HttpOnly {
		t.Errorf("sent to %s with %v", to, cookie)
	}
	const here = "http://127.0.0.1:4267"
	known := cookie.Name + "=" + cookie.Value
	for _, test := range []struct {
		name string
		got  *httptest.ResponseRecorder
		want int
	}{
		{"cookie", ask("GET", here+"/", "Cookie", known), 200},
		{"forwarded port", ask("GET", "http://localhost:9000/", "Cookie", known), 200},
		{"link from another site", ask("GET", here+"/", "Cookie", known, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"), 200},
		{"own form", ask("POST", here+"/import", "Cookie", known, "Origin", here), 200},
		{"token again", ask("GET", guard.URL()), 303},
		{"token of another user", askAs(other, "GET", guard.URL()), 303},
		{"cookie of another user", askAs(other, "GET", here+"/", "Cookie", known), 401},
		{"ticket of another user", askAs(other, "GET", guard.URLForOneUse()), 401},
		{"ticket", ask("GET", guard.URLForOneUse()), 303},
		{"ticket again", ask("GET", guard.URLForOneUse()), 401},
		{"nothing", ask("GET", here+"/static/app.js"), 401},
		{"wrong token", ask("GET", here+"/?token=A"), 401},
		{"wrong cookie", ask("GET", here+"/", "Cookie", cookie.Name+"="), 401},
		{"another host name", ask("GET", "http://localhost.example:4267/", "Cookie", known), 403},
		{"form of another port", ask("POST", here+"/import", "Cookie", known, "Origin", "http://127.0.0.1:9000"), 403},
		{"form of no origin", ask("POST", here+"/import", "Cookie", known), 403},
		{"picture in another site", ask("GET", here+"/", "Cookie", known, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "image"), 403},
	} {
		if test.got.Code != test.want || !strings.HasPrefix(test.got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: status %d, want %d, with %v", test.name, test.got.Code, test.want, test.got.Header())
		}
	}
}

func TestPeerIsTheUserWhoConnected(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			t.Skip(err)
		}
		defer listener.Close()
		client, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if got := peer(WithPeer(t.Context(), conn)); got != strconv.Itoa(os.Getuid()) {
			t.Errorf("%s: the peer is %q", address, got)
		}
	}
}
