package inspect

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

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
		if got.Problem == nil || !slices.Equal(dialer.asked, want) {
			t.Errorf("%s: dialled %v, want %v; got %+v", subject, dialer.asked, want, got)
		}
	}
}
