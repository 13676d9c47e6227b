// Package authorities reads the certificate authorities that this machine trusts, with those that an administrator has added.
package authorities

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"
)

// System returns them in PEM, or as many as could be read.
func System(ctx context.Context) []byte {
	switch runtime.GOOS {
	case "darwin":
		return trusted(keychains(ctx, "/usr/bin/security"), nil)
	case "windows":
		return trusted(rootStore(), nil)
	}
	for _, name := range []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"} {
		if bundle, err := os.ReadFile(name); err == nil {
			return bundle
		}
	}
	return nil
}

// keychains returns the certificates of the user's and the system's keychain. Apple's own roots lie in another, and images have those.
func keychains(ctx context.Context, security string) (found [][]byte) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	output, _ := exec.CommandContext(ctx, security, "find-certificate", "-a", "-p").Output() // a fetch that misses one says so
	for block, rest := pem.Decode(output); block != nil; block, rest = pem.Decode(rest) {
		found = append(found, block.Bytes)
	}
	return found
}

// trusted keeps the authorities that roots vouch for, or with nil the system: its stores also hold some that it distrusts.
func trusted(candidates [][]byte, roots *x509.CertPool) (bundle []byte) {
	for _, der := range candidates {
		certificate, err := x509.ParseCertificate(der)
		if err != nil || certificate.BasicConstraintsValid && !certificate.IsCA {
			continue
		}
		if _, err := certificate.Verify(x509.VerifyOptions{Roots: roots}); err == nil {
			bundle = slices.Concat(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
		}
	}
	return bundle
}
