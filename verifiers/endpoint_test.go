package verifiers

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestEndpoint(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, err := strconv.Atoi(r.URL.Path[1:])
		if r.Method != http.MethodGet || err != nil {
			t.Errorf("got %s %s", r.Method, r.URL)
			return
		}
		w.Header().Set("Location", "/followed")
		w.WriteHeader(status)
	}))
	defer server.Close()
	origin := strings.Replace(server.URL, "http://127.0.0.1", "localhost", 1)

	for _, c := range []struct {
		path   string
		stated patterns.Endpoint
		want   Status
	}{
		{"/200", patterns.Endpoint{}, Verified},
		{"/302", patterns.Endpoint{}, Verified},
		{"/404", patterns.Endpoint{Status: 404}, Verified},
		{"/500", patterns.Endpoint{}, Failed},
		{"/200", patterns.Endpoint{Status: 401}, Failed},
		{"/401", patterns.Endpoint{Status: 200}, Failed},
		{"/401", patterns.Endpoint{Status: 200, Conditional: true}, Unverifiable},
		{"/405", patterns.Endpoint{}, Unverifiable},
		{"/301", patterns.Endpoint{Status: 200}, Unverifiable},
		{"/200", patterns.Endpoint{Method: "DELETE"}, Unverifiable},
		{"/users/:id", patterns.Endpoint{}, Unverifiable},
	} {
		got := probe(t.Context(), patterns.Claim{Subject: origin + c.path, Endpoint: c.stated}, systemDialer())
		if got.Status != c.want {
			t.Errorf("%s claimed as %+v: got %s (%s), want %s", c.path, c.stated, got.Status, got.Evidence, c.want)
		}
	}
}

// refusingDialer opens no connection.
type refusingDialer struct{ asked []string }

func (d *refusingDialer) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	d.asked = append(d.asked, address)
	return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
}

func TestOnlyLoopbackIsEverDialled(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.invalid:1")
	both := []string{"127.0.0.1:81", "[::1]:81"}
	for subject, want := range map[string][]string{
		"http://localhost:81/":                  both,
		"http://app.localhost:81":               both,
		"0.0.0.0:81/x":                          both,
		"http://127.0.0.9:81/":                  {"127.0.0.9:81"},
		"https://[::1]:81/":                     {"[::1]:81"},
		"http://192.0.2.1:81/":                  nil,
		"http://[::ffff:192.0.2.1]/":            nil,
		"http://localhost.example.invalid/":     nil,
		"http://localhost:81@example.invalid/x": nil,
		"/api/health":                           nil,
	} {
		dialer := &refusingDialer{}
		got := probe(t.Context(), patterns.Claim{Subject: subject}, dialer)
		if got.Status != Unverifiable || !slices.Equal(dialer.asked, want) {
			t.Errorf("%s: dialled %v, want %v; %s: %s", subject, dialer.asked, want, got.Status, got.Evidence)
		}
	}
}
