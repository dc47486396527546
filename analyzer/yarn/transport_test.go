package yarn

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/analyzer/yarn/replay"
)

func writePEM(t *testing.T, kind string, der []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAPrivateCAAndAClientCertificate(t *testing.T) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotAfter:     time.Now().Add(time.Hour),
		ExtKeyUsage:  []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	der, _ := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	certificate, _ := x509.ParseCertificate(der)
	keyDER, _ := x509.MarshalPKCS8PrivateKey(key)
	server := httptest.NewUnstartedServer(&replay.Cluster{})
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	// Before TLS 1.3 a missing client certificate is always refused in the handshake.
	server.TLS = &tls.Config{
		ClientAuth: tls.RequireAndVerifyClientCert,
		ClientCAs:  x509.NewCertPool(),
		MaxVersion: tls.VersionTLS12,
	}
	server.TLS.ClientCAs.AddCert(certificate)
	server.StartTLS()
	defer server.Close()

	settings := DefaultSettings()
	settings.Name = "prod"
	settings.ResourceManagers = []string{server.URL}
	settings.HistoryServer = server.URL
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "Set ca_file"},
		{func() { settings.CAFile = writePEM(t, "CERTIFICATE", server.Certificate().Raw) }, "set cert_file and key_file"},
		{func() {
			settings.CertFile = writePEM(t, "CERTIFICATE", der)
			settings.KeyFile = writePEM(t, "PRIVATE KEY", keyDER)
		}, ""},
	} {
		step.change()
		client, err := New(settings, Options{})
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = client.Live(t.Context())
		asWanted := err == nil
		if step.want != "" {
			asWanted = err != nil && strings.Contains(err.Error(), step.want)
		}
		if !asWanted {
			t.Errorf("want %q, got %v", step.want, err)
		}
	}
}

func TestKnoxGetsItsPathsAndThePasswordGoesNowhereElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		id := h.Add(replay.Job{})
		h.answer = func(req *http.Request) (*http.Response, error) {
			if user, password, _ := req.BasicAuth(); user != "hjob" || password != "open sesame" || req.URL.Host != "knox:8443" {
				t.Errorf("%s was asked as %s", req.URL, user)
			}
			path, ok := strings.CutPrefix(req.URL.Path, "/gateway/prod/resourcemanager")
			if !ok || strings.HasPrefix(path, "/ws") {
				return respond(404, "<html>")
			} else if strings.HasSuffix(path, "/scheduler") {
				return respond(302, "", "Location", "https://elsewhere/")
			} else if strings.HasPrefix(path, "/proxy") && req.Header.Get("Cookie") != "checked_"+id.Application()+"=true" {
				return respond(200, "<html>WARNING")
			}
			req.URL.Path = strings.Replace(path, "/v1/cluster", "/ws/v1/cluster", 1)
			return nil, nil
		}
		c := h.client(t, func(s *Settings) {
			s.ResourceManagers = []string{"https://knox:8443/gateway/prod/resourcemanager/"}
			s.User = "hjob"
			s.Password = "open sesame"
		})
		if job := find(t, c, id); len(job.Counters) == 0 || !c.Settings().HidesErrorText() {
			t.Errorf("gaps: %q", job.Gaps)
		}
	})
}

func TestSimpleAuthNamesTheUser(t *testing.T) {
	h := newHadoop()
	if _, _, err := h.client(t, func(s *Settings) { s.User = "hjob" }).Live(t.Context()); err != nil {
		t.Fatal(err)
	}
	if query := h.requests[0].URL.Query(); query.Get("user.name") != "hjob" || query.Get("states") == "" {
		t.Error(h.requests[0].URL)
	}
}
