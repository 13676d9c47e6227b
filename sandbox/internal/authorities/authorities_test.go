//go:build unix

package authorities

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func selfSigned(t *testing.T, name string, isAuthority bool) string {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour),
		BasicConstraintsValid: true, IsCA: isAuthority, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestOfAKeychainOnlyTheTrustedAuthoritiesArePassedOn(t *testing.T) {
	company, distrusted, personal := selfSigned(t, "Company", true), selfSigned(t, "Stranger", true), selfSigned(t, "Me", false)
	security := filepath.Join(t.TempDir(), "security")
	if err := os.WriteFile(security, []byte("#!/bin/sh\necho '"+distrusted+company+personal+"'"), 0o755); err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(company + personal))
	if got := string(trusted(append(keychains(t.Context(), security), []byte("damaged")), roots)); got != company {
		t.Errorf("got\n%s\nwant\n%s", got, company)
	}
}
