package delivery

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

var (
	hostName = regexp.MustCompile(`^([\w-]{1,63}\.)*[\w-]{1,63}\.?$`)

	// Some resolvers read 2130706433, 127.1 and 0x7f.0x1 as addresses, and others as names.
	numericHost = regexp.MustCompile(`(^|\.)(\d+|0x[\da-f]*)\.?$`)
)

// An origin is where connections go. Targets with the same origin share them.
type origin struct {
	secure bool
	host   string // an address, or a name in lower-case ASCII
	port   uint16
}

func (o origin) address() string { return net.JoinHostPort(o.host, strconv.Itoa(int(o.port))) }

// hostHeader leaves out a default port, which some virtual hosts would not match.
func (o origin) hostHeader() string {
	return strings.TrimSuffix(o.address(), ":"+strconv.Itoa(int(defaultPort(o.secure))))
}

func defaultPort(secure bool) uint16 {
	if secure {
		return 443
	}
	return 80
}

// SameOrigin reports whether two URLs lead to one server.
func SameOrigin(a, b string) bool {
	first, _, errA := parseURL(a)
	second, _, errB := parseURL(b)
	return errA == nil && errB == nil && first == second
}

// parseURL splits a URL into its origin and the path and query of a request line.
// Its errors never repeat the URL, which may hold a token.
func parseURL(rawURL string) (origin, string, error) {
	rawURL = strings.TrimSpace(rawURL)
	if strings.ContainsFunc(rawURL, func(r rune) bool { return unicode.IsControl(r) || unicode.IsSpace(r) }) {
		return origin{}, "", errors.New("the URL has a space or a control character: remove it, or percent-encode it")
	}
	rawURL, _, _ = strings.Cut(rawURL, "#")
	scheme, rest, _ := strings.Cut(rawURL, "://")
	if !strings.EqualFold(scheme, "https") && !strings.EqualFold(scheme, "http") {
		return origin{}, "", errors.New("the URL must start with https:// or http://")
	}
	authority, resource := rest, ""
	if i := strings.IndexAny(rest, "/?"); i >= 0 {
		authority, resource = rest[:i], rest[i:]
	}
	if strings.Contains(authority, "@") {
		return origin{}, "", errors.New("the URL has a user name or password: put an Authorization header in secretHeaders instead")
	}
	u, err := url.Parse(scheme + "://" + authority)
	if err != nil {
		return origin{}, "", errors.New("the URL's host or port cannot be read: write it as in https://example.com:8443/hook")
	}
	o, err := originOf(u)
	return o, requestTarget(resource), err
}

func originOf(u *url.URL) (origin, error) {
	o := origin{secure: u.Scheme == "https"}
	o.port = defaultPort(o.secure)
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return o, errors.New("the URL's port must be from 1 to 65535")
		}
		o.port = uint16(port)
	}
	var ok bool
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		o.host, ok = addr.String(), addr.Zone() == ""
	} else {
		o.host, ok = asciiName(u.Hostname())
	}
	if !ok {
		return o, errors.New("the URL needs a host: a name such as example.com, or an address such as 192.0.2.1 or [2001:db8::1]")
	}
	return o, nil
}

// asciiName returns a host name as DNS knows it.
func asciiName(name string) (string, bool) {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		var err error
		if name, err = idna.Lookup.ToASCII(name); err != nil {
			return "", false
		}
	}
	name = strings.ToLower(name)
	return name, len(name) <= 254 && hostName.MatchString(name) && !numericHost.MatchString(name)
}

// requestTarget keeps a path and query as given, but for the bytes that a request line cannot carry.
func requestTarget(resource string) string {
	var target []byte
	if !strings.HasPrefix(resource, "/") {
		target = append(target, '/')
	}
	for _, b := range []byte(resource) {
		if b < utf8.RuneSelf {
			target = append(target, b)
		} else {
			target = fmt.Appendf(target, "%%%02X", b)
		}
	}
	return string(target)
}
