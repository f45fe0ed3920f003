package delivery

import (
	"net/netip"
	"strings"
	"testing"
)

func verdict(t *testing.T, err error) string {
	t.Helper()
	switch {
	case err == nil:
		return "allowed"
	case strings.Contains(err.Error(), "hunter2"):
		t.Errorf("the error repeats the URL: %v", err)
	case is[*ForbiddenError](err) && strings.Contains(err.Error(), "--allow-destinations"):
		return "forbidden"
	}
	return "malformed"
}

// Nothing here is dialled: CheckURL only reads the text.
func TestCheckURL(t *testing.T) {
	for _, row := range []struct{ name, allow, want, urls string }{
		{"public over HTTPS", "", "allowed", `https://example.com https://8.8.8.8:8443/a https://[2606:4700::1] https://[64:ff9b::808:808]`},
		{"public over HTTP", "", "forbidden", `http://example.com/hunter2 http://8.8.8.8`},
		{"loopback", "", "forbidden", `https://127.0.0.1 https://[::1] https://[::ffff:127.0.0.1] https://LOCALHOST. https://a.localhost
			https://0.0.0.0 https://[::] https://[64:ff9b::7f00:1] https://[2002:7f00:1::] https://ｌocalhost`},
		{"private", "", "forbidden", `https://10.0.0.1 https://172.16.0.1 https://192.168.0.1 https://100.64.0.1 https://[fd00::1] https://224.0.0.1`},
		{"private when allowed", "Private", "allowed", `http://10.0.0.1 http://100.64.0.1 http://[fd00::1] http://localhost http://my_service:8080`},
		{"what private leaves out", "private", "forbidden", `https://169.254.169.254 https://[fe80::1] https://[fd00:ec2::254]
			https://100.100.100.200 https://168.63.129.16 https://[::ffff:169.254.169.254] https://0.0.0.0 http://8.8.8.8`},
		{"in a range", "10.1.2.3/16, [::1] 169.254.1.1,::ffff:10.9.0.0/112,", "allowed", `http://10.1.255.1 http://localhost http://169.254.1.1 http://10.9.0.1`},
		{"beside a range", "10.1.0.0/16", "forbidden", `https://10.2.0.1 http://localhost`},
		{"a listed name", "Hooks.Corp.,*.svc.local,localhost", "allowed", `http://hooks.corp http://HOOKS.corp.:81 http://a.b.svc.local http://localhost`},
		{"like a listed name", "hooks.corp,*.svc.local", "forbidden", `http://a.hooks.corp http://svc.local http://notsvc.local http://a.svc.local.example`},
		{"bad schemes", "private", "malformed", `hunter2.example ftp://hunter2.example https:/hunter2 file:///hunter2`},
		{"bad hosts", "private", "malformed", `https:// https:///hunter2 https://a..b https://a:0 https://a:65536 https://a:hunter2 https://[::1
			https://[fe80::1%25eth0] https://a\hunter2 https://a%0d%0ab`},
		{"addresses in disguise", "", "malformed", `https://2130706433 https://127.1 https://0x7F000001 https://0177.0.0.1 https://127.0.0.1.`},
		{"credentials", "", "malformed", `https://me:hunter2@example.com https://example.com@127.0.0.1`},
	} {
		t.Run(row.name, func(t *testing.T) {
			for url := range strings.FieldsSeq(row.urls) {
				if got := verdict(t, mustGuard(t, row.allow).CheckURL(url)); got != row.want {
					t.Errorf("%s is %s, want %s", url, got, row.want)
				}
			}
		})
	}
	for _, url := range []string{"", "https://example.com/a b", "https://example.com/\r\nhunter2: 1", "https://example.com/\x00"} {
		if got := verdict(t, mustGuard(t).CheckURL(url)); got != "malformed" {
			t.Errorf("%q is %s", url, got)
		}
	}
}

func TestWhatANameMayResolveTo(t *testing.T) {
	for _, row := range []struct{ name, allow, url, resolved, want string }{
		{"a private address", "", "https://a.corp", "10.0.0.1", "forbidden"},
		{"a listed name is private", "*.corp", "http://a.corp", "10.0.0.1", "allowed"},
		{"a listed name is link-local", "*.corp", "http://a.corp", "169.254.169.254", "forbidden"},
		{"link-local with a zone", "*.corp", "http://a.corp", "fe80::1%eth0", "forbidden"},
		{"plain HTTP turns out to be public", "private", "http://a.corp", "8.8.8.8", "forbidden"},
	} {
		o, _, _ := parseURL(row.url)
		if got := verdict(t, mustGuard(t, row.allow).checkAddr(o, netip.MustParseAddr(row.resolved))); got != row.want {
			t.Errorf("%s: %s, want %s", row.name, got, row.want)
		}
	}
}

func TestTheGuardJudgesTheAddressDialled(t *testing.T) {
	server := serveRaw(t, always(noContent))
	named := strings.Replace(server.url, "127.0.0.1", "hooks.test", 1)
	send := func(url string, allow ...string) Result {
		return newTarget(t, newSender(t, Config{Guard: mustGuard(t, allow...)}), TargetConfig{URL: url}).Send(callback())
	}
	forbidden := Result{Error: "--allow-destinations"}
	wantFailure(t, send(server.url), forbidden)
	wantFailure(t, send(strings.Replace(named, "http:", "https:", 1)), forbidden)
	wantFailure(t, send(named, "127.0.0.2", "other.test"), forbidden)

	wantStatus(t, send(named, "127.0.0.0/8"), 204)
	wantStatus(t, send(named, "*.test"), 204)
	if n := server.connections.Load(); n != 2 {
		t.Errorf("%d connections, want only the 2 allowed", n)
	}
}

func TestBadAllowItems(t *testing.T) {
	for _, item := range []string{"*", "*.", "a.*.b", "10.0.0.0/33", "10.0.0", "10.0.0.*", "http://a.corp", "a.corp:8080", "::ffff:0:0/8"} {
		if _, err := ParseGuard([]string{item}); err == nil || !strings.Contains(err.Error(), "--allow-destinations") {
			t.Errorf("%q: error = %v", item, err)
		}
	}
}
