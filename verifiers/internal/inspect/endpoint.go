package inspect

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// probeTimeout allows for a development server that compiles a page on its first request.
const probeTimeout = 10 * time.Second

const maxBodyBytes = 1 << 20

var errNotLoopback = errors.New("not a loopback address")

type dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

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

// Answer is how an address answered one GET.
type Answer struct {
	// Problem says why nothing was sent, or nothing came back.
	Problem *verdict.Cause
	Address string
	Status  int
	// Body is the start of it, and is read only where the claim states one.
	Body string
}

func probe(ctx context.Context, claim patterns.Claim, next dialer) Answer {
	address, stated := claim.Subject, claim.Endpoint
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	target, err := url.Parse(address)
	switch {
	case err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https":
		return Answer{Problem: verdict.UnclearSubject.Because("%s is no full HTTP address; give one such as http://localhost:3000/health", claim.Subject)}
	case stated.Method != "" && stated.Method != http.MethodGet:
		return Answer{Problem: verdict.OtherRequest.Because("nuhuh sends only GET, as a %s could change something; cover it with a test", stated.Method)}
	case strings.ContainsAny(target.Path+target.RawQuery, "{<[*$…") || strings.Contains(target.Path, "/:"):
		return Answer{Problem: verdict.UnclearSubject.Because("%s has a placeholder; give an address that can be fetched", claim.Subject)}
	}
	target.User = nil

	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return Answer{Problem: verdict.UnclearSubject.Because("%s cannot be fetched: %s", claim.Subject, err)}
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
		return Answer{Problem: verdict.OtherMachine.Because("%s is not on this machine, and nuhuh probes only loopback addresses", target.Host)}
	case errors.As(err, &network) && network.Op == "dial":
		return Answer{Problem: verdict.NotListening.Because("nothing is listening on %s; start the server and run nuhuh again", target.Host)}
	case err != nil:
		return Answer{Problem: verdict.NotListening.Because("%s gave no HTTP answer (%s); check the server and run nuhuh again", target, err)}
	}
	defer response.Body.Close()
	var body []byte
	if stated.Body != "" {
		body, _ = io.ReadAll(io.LimitReader(response.Body, maxBodyBytes)) // of a stream, what came in time
	}
	return Answer{Address: target.String(), Status: response.StatusCode, Body: string(body)}
}
