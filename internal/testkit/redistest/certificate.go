package redistest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A Certificate is a server's certificate, with the CA that signed it.
type Certificate struct {
	// File is what to give SSL_CERT_FILE.
	File string

	host, certFile, keyFile string
	roots                   *x509.CertPool
	authority               tls.Certificate
}

// NewCertificate makes a self-signed CA certificate for 127.0.0.1, whose files last as long as the
// test.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	c := Certificate{}.For(t, "127.0.0.1")
	var err error
	if c.authority, err = tls.LoadX509KeyPair(c.certFile, c.keyFile); err != nil {
		t.Fatal(err)
	}
	c.File, c.roots = c.certFile, x509.NewCertPool()
	c.roots.AddCert(c.authority.Leaf)
	return c
}

// For returns a certificate from the same authority for just these names or addresses.
func (c Certificate) For(t testing.TB, hosts ...string) Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "redistest " + rand.Text()},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: c.authority.Leaf == nil, BasicConstraintsValid: true,
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	issuer, issuerKey := c.authority.Leaf, c.authority.PrivateKey
	if template.IsCA {
		issuer, issuerKey = template, key
	}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	secret, keyErr := x509.MarshalPKCS8PrivateKey(key)

	dir := t.TempDir()
	c.host, c.certFile, c.keyFile = hosts[0], filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	if err := errors.Join(signErr, keyErr,
		os.WriteFile(c.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600),
		os.WriteFile(c.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return c
}
