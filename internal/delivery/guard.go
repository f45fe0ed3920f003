package delivery

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"code.dny.dev/ssrf"
)

var (
	public = ssrf.New()

	// sharedSpace is carrier-grade NAT, which overlay networks and clusters use as a private range.
	sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

	// Most clouds serve credentials on a link-local address. These are the others.
	metadataAddrs = []netip.Addr{
		netip.MustParseAddr("100.100.100.200"),
		netip.MustParseAddr("168.63.129.16"),
		netip.MustParseAddr("192.0.0.192"),
		netip.MustParseAddr("fd00:ec2::23"),
		netip.MustParseAddr("fd00:ec2::254"),
		netip.MustParseAddr("fd20:ce::254"),
	}

	errNotPublic = &ForbiddenError{"the destination is not a public address: to call it, add it to --allow-destinations"}
	errPlainHTTP = &ForbiddenError{"plain HTTP goes only to destinations in --allow-destinations: use https://, or add this one"}
	errMetadata  = &ForbiddenError{"the destination is a link-local or cloud metadata address: to call it, add the address itself to --allow-destinations"}
	errProxied   = &ForbiddenError{"through a proxy, plain HTTP goes only to host names in --allow-destinations: use https://, or add this one"}
)

// A ForbiddenError refuses a destination that --allow-destinations could admit.
type ForbiddenError struct{ reason string }

func (e *ForbiddenError) Error() string { return e.reason }

// A Guard decides where callbacks may go. The zero Guard admits only public addresses, over HTTPS.
type Guard struct {
	ranges   []netip.Prefix
	names    []string
	suffixes []string // each starts with a period
	private  bool
}

// ParseGuard reads the items of --allow-destinations: ranges, addresses, host names,
// *.suffix and "private". One string may hold several, separated by commas or white space.
func ParseGuard(allow []string) (*Guard, error) {
	g := &Guard{}
	for item := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(allow, " "), ",", " ")) {
		if !g.add(item) {
			return nil, fmt.Errorf("--allow-destinations: %q is not a range (10.0.0.0/8), an address, a host name, *.suffix or private; leave out any scheme, port or path", item)
		}
	}
	return g, nil
}

func (g *Guard) add(item string) bool {
	if strings.EqualFold(item, "private") {
		g.private = true
		return true
	}
	if addr, err := netip.ParseAddr(strings.Trim(item, "[]")); err == nil {
		item = netip.PrefixFrom(addr, addr.BitLen()).String()
	}
	if prefix, err := netip.ParsePrefix(item); err == nil {
		if prefix.Addr().Is4In6() {
			prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
		}
		g.ranges = append(g.ranges, prefix)
		return prefix.IsValid()
	}
	item, wildcard := strings.CutPrefix(item, "*.")
	name, ok := asciiName(item)
	if name = strings.TrimSuffix(name, "."); wildcard {
		g.suffixes = append(g.suffixes, "."+name)
	} else {
		g.names = append(g.names, name)
	}
	return ok
}

// CheckURL refuses what can be told from the URL, and dials nothing. The error is a *ForbiddenError
// if the destination is not allowed; any other means that the URL is malformed. None repeats the URL.
func (g *Guard) CheckURL(rawURL string) error {
	o, _, err := parseURL(rawURL)
	if err != nil {
		return err
	}
	return g.checkOrigin(o, false)
}

// checkOrigin is the check before DNS. For a proxied connection there is no later one.
func (g *Guard) checkOrigin(o origin, proxied bool) error {
	if addr, err := netip.ParseAddr(o.host); err == nil {
		return g.checkAddr(o, addr)
	}
	switch name := strings.TrimSuffix(o.host, "."); {
	case name == "localhost" || strings.HasSuffix(name, ".localhost"):
		if g.checkAddr(o, netip.IPv6Loopback()) == nil {
			return nil
		}
		return g.checkAddr(o, netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	case o.secure || g.lists(name):
		return nil
	case proxied:
		return errProxied
	case len(g.ranges) == 0 && !g.private:
		return errPlainHTTP
	}
	return nil
}

// checkAddr decides on an address that o's host is, or resolved to.
func (g *Guard) checkAddr(o origin, addr netip.Addr) error {
	addr = addr.WithZone("").Unmap()
	if ssrf.IPv6NAT64Prefix.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	switch {
	case slices.ContainsFunc(g.ranges, func(p netip.Prefix) bool { return p.Contains(addr) }):
		return nil
	case addr.IsLinkLocalUnicast() || slices.Contains(metadataAddrs, addr):
		return errMetadata
	case g.lists(o.host), g.private && (addr.IsPrivate() || addr.IsLoopback() || sharedSpace.Contains(addr)):
		return nil
	case public.SafeAddr(addr) != nil:
		return errNotPublic
	case !o.secure:
		return errPlainHTTP
	}
	return nil
}

func (g *Guard) lists(name string) bool {
	name = strings.TrimSuffix(name, ".")
	return slices.Contains(g.names, name) ||
		slices.ContainsFunc(g.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}
