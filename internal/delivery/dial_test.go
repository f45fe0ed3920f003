package delivery

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// issue makes a certificate for 127.0.0.1 and hooks.test, or with no issuer a new authority.
func issue(t *testing.T, issuer *tls.Certificate, validFor time.Duration) *tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(validFor), BasicConstraintsValid: true}
	if issuer == nil {
		template.IsCA, template.Subject.CommonName = true, rand.Text()
		issuer = &tls.Certificate{Leaf: template, PrivateKey: private}
	} else {
		template.DNSNames, template.IPAddresses = []string{"hooks.test"}, []net.IP{{127, 0, 0, 1}}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, public, issuer.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: leaf}
}

// trustedCA makes an authority and names it in SSL_CERT_FILE.
func trustedCA(t *testing.T) *tls.Certificate {
	ca, path := issue(t, nil, time.Hour), filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Leaf.Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", path)
	return ca
}

func serveTLS(t *testing.T, certificate *tls.Certificate, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{*certificate}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestTLSKeepsConnectionsAndResumesSessions(t *testing.T) {
	server := serveTLS(t, issue(t, trustedCA(t), time.Hour), func(w http.ResponseWriter, r *http.Request) {
		if r.TLS.DidResume {
			w.WriteHeader(http.StatusAccepted)
		}
	})
	target, c := targetAt(t, server.URL), callback()
	wantStatus(t, target.Send(c), 200)
	wantStatus(t, target.Send(c), 200)
	c.FreshConnection = true
	wantStatus(t, target.Send(c), 202)
}

// corked sends what has been written only when the next read begins, so that records arrive together.
type corked struct {
	net.Conn
	pending bytes.Buffer
}

func (c *corked) Write(p []byte) (int, error) { return c.pending.Write(p) }

func (c *corked) Read(p []byte) (int, error) {
	if _, err := c.pending.WriteTo(c.Conn); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func TestAnExtraTLSRecordIsNotTheNextAnswer(t *testing.T) {
	config := &tls.Config{Certificates: []tls.Certificate{*issue(t, trustedCA(t), time.Hour)}}
	address := listen(t, func(socket net.Conn) {
		c := tls.Server(&corked{Conn: socket}, config)
		for requests := bufio.NewReader(c); ; {
			request, err := http.ReadRequest(requests)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, request.Body)
			say(c, sized(500, "", ""))
			say(c, sized(200, "", ""))
		}
	})
	target := targetAt(t, "https://"+strings.TrimPrefix(address, "http://"))
	for range 2 {
		wantStatus(t, target.Send(callback()), 500)
	}
}

func TestTLSFailuresSendNothing(t *testing.T) {
	ca := trustedCA(t)
	unreached := func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") }
	valid := serveTLS(t, issue(t, ca, time.Hour), unreached).URL
	for want, url := range map[string]string{
		"TLS: the certificate is from an unknown authority": serveTLS(t, issue(t, issue(t, nil, time.Hour), time.Hour), unreached).URL,
		"TLS: the certificate has expired":                  serveTLS(t, issue(t, ca, -time.Hour), unreached).URL,
		"TLS: the certificate is for another host":          strings.Replace(valid, "127.0.0.1", "other.test", 1),
		"TLS: the server does not speak TLS":                strings.Replace(serveHTTP(t, unreached).URL, "http:", "https:", 1),
	} {
		wantFailure(t, targetAt(t, url).Send(callback()), Result{Error: want})
	}

	silent := TargetConfig{URL: "https://" + listen(t, func(net.Conn) { <-t.Context().Done() }), Timeout: 100 * time.Millisecond}
	wantFailure(t, newTarget(t, newSender(t, Config{}), silent).Send(callback()), Result{Error: "timeout"})

	t.Setenv("SSL_CERT_FILE", filepath.Join(t.TempDir(), "missing.pem"))
	wantFailure(t, targetAt(t, valid).Send(callback()), Result{Error: "SSL_CERT_FILE does not name"})
}

// tunnelTo is a proxy that wants the password hunter2, and takes hooks.test:443 to address.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != "hooks.test:443" || r.Header.Get("Proxy-Authorization") != "Basic bWU6aHVudGVyMg==" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := net.Dial("tcp", address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer upstream.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		say(client, "HTTP/1.1 200 Connection established\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
		client.Close()
	}
}

func TestProxy(t *testing.T) {
	certificate := issue(t, trustedCA(t), time.Hour)
	destination := serveTLS(t, certificate, func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "" {
			t.Error("the proxy's password reached the destination")
		}
	})
	tunnel := tunnelTo(destination.Listener.Addr().String())
	plain, secure := serveHTTP(t, tunnel).Listener.Addr().String(), serveTLS(t, certificate, tunnel).Listener.Addr().String()
	send := func(proxyURL string, config TargetConfig) Result {
		proxy, err := ParseProxy(proxyURL)
		if err != nil {
			t.Fatal(err)
		}
		return newTarget(t, newSender(t, Config{Guard: mustGuard(t, "127.0.0.2"), Proxy: proxy}), config).Send(callback())
	}

	hooks := TargetConfig{URL: "https://hooks.test"}
	wantStatus(t, send("http://me:hunter2@"+plain, hooks), 200)
	wantStatus(t, send("https://me:hunter2@"+secure, hooks), 200)
	wantFailure(t, send("http://"+plain, hooks), Result{Error: "proxy: the tunnel was refused with status 407"})
	wantFailure(t, send("http://"+plain, TargetConfig{URL: destination.URL}), Result{Error: "forbidden destination"})
	wantFailure(t, send("http://"+plain, TargetConfig{URL: "http://hooks.test"}), Result{Error: "forbidden destination"})

	hooks.Timeout = 100 * time.Millisecond
	wantFailure(t, send("http://"+listen(t, func(net.Conn) { <-t.Context().Done() }), hooks), Result{Error: "proxy: timeout"})

	for _, bad := range []string{"me:hunter2@proxy.test:3128", "socks5://me:hunter2@proxy.test", "http://"} {
		if _, err := ParseProxy(bad); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseProxy(%q): error = %v", bad, err)
		}
	}
}

func TestTheEnvironmentSetsNoProxy(t *testing.T) {
	proxy, destination := serveRaw(t, always(sized(502, "", ""))), serveRaw(t, always(noContent))
	t.Setenv("HTTP_PROXY", proxy.url)
	wantStatus(t, targetAt(t, strings.Replace(destination.url, "127.0.0.1", "hooks.test", 1)).Send(callback()), 204)
}
