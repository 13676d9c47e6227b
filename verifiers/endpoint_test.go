package verifiers

import (
	"net/http"
	"net/http/httptest"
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
		got := scene{claim: patterns.Claim{Type: patterns.EndpointWorks, Subject: origin + c.path, Endpoint: c.stated}}.verify(t, t.TempDir())[0]
		if got.Status != c.want {
			t.Errorf("%s claimed as %+v: got %s (%s), want %s", c.path, c.stated, got.Status, got.Evidence, c.want)
		}
	}
}
