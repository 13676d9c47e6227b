package verifiers

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

// probeTimeout allows for a development server that compiles a page on its first request.
const probeTimeout = 10 * time.Second

var errNotLoopback = errors.New("not a loopback address")

type dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

func systemDialer() dialer { return &net.Dialer{} }

// loopbackOnly hands nothing but loopback IP addresses to the dialer behind it.
// It asks no resolver, so no name can be made to point elsewhere.
type loopbackOnly struct{ next dialer }

func (d loopbackOnly) DialContext(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	var candidates []string
	name := strings.TrimSuffix(strings.ToLower(host), ".")
	switch ip, notIP := netip.ParseAddr(host); {
	case notIP == nil && ip.Unmap().IsLoopback():
		candidates = []string{host}
	case notIP == nil && ip.IsUnspecified(), name == "localhost", strings.HasSuffix(name, ".localhost"):
		candidates = []string{"127.0.0.1", "::1"}
	default:
		return nil, errNotLoopback
	}
	for _, candidate := range candidates {
		if conn, err = d.next.DialContext(ctx, network, net.JoinHostPort(candidate, port)); err == nil {
			break
		}
	}
	return conn, err
}

func probe(ctx context.Context, claim patterns.Claim, next dialer) Verdict {
	address, stated := claim.Subject, claim.Endpoint
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	target, err := url.Parse(address)
	switch {
	case err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https":
		return unverifiable("%s is no full HTTP address; give one such as http://localhost:3000/health", claim.Subject)
	case stated.Method != "" && stated.Method != http.MethodGet:
		return unverifiable("nuhuh sends only GET, as a %s could change something; cover it with a test", stated.Method)
	case strings.ContainsAny(target.Path+target.RawQuery, "{<[*$…") || strings.Contains(target.Path, "/:"):
		return unverifiable("%s has a placeholder; give an address that can be fetched", claim.Subject)
	}
	target.User = nil

	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return unverifiable("%s cannot be fetched: %s", claim.Subject, err)
	}
	request.Header.Set("User-Agent", "nuhuh")
	request.Header.Set("Accept", "*/*")
	// A bare transport uses no proxy and follows no redirect. Development certificates are
	// self-signed, and nothing secret is sent.
	transport := &http.Transport{
		DialContext:       loopbackOnly{next}.DialContext,
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DisableKeepAlives: true,
	}
	response, err := transport.RoundTrip(request)
	var network *net.OpError
	switch {
	case errors.Is(err, errNotLoopback):
		return unverifiable("%s is not on this machine, and nuhuh probes only loopback addresses", target.Host)
	case errors.As(err, &network) && network.Op == "dial":
		return unverifiable("nothing is listening on %s; start the server and run nuhuh again", target.Host)
	case err != nil:
		return unverifiable("%s gave no HTTP answer (%s); check the server and run nuhuh again", target, err)
	}
	_ = response.Body.Close()
	return judgeStatus(target.String(), stated, response.StatusCode)
}

func judgeStatus(address string, stated patterns.Endpoint, got int) Verdict {
	needsCredentials := got == http.StatusUnauthorized || got == http.StatusForbidden
	switch {
	case got == stated.Status, stated.Status == 0 && got < 400:
		return verified("GET %s answered %d", address, got)
	case stated.Conditional, stated.Status == 0 && needsCredentials:
		return unverifiable("GET %s answered %d, but the claim is about a request with more in it than nuhuh sends", address, got)
	case stated.Method == "" && (got == http.StatusMethodNotAllowed || stated.Status == http.StatusCreated):
		return unverifiable("GET %s answered %d; the claim seems to be about another method, which nuhuh never sends", address, got)
	case stated.Status == http.StatusOK && got/100 == 3:
		return unverifiable("GET %s answered %d, and nuhuh follows no redirect; name the final address", address, got)
	case stated.Status != 0:
		return failed("GET %s answered %d, not %d", address, got, stated.Status)
	}
	return failed("GET %s answered %d", address, got)
}
