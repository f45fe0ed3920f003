package delivery

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"
)

var errProxyURL = errors.New("--proxy takes an http:// or https:// URL, as in http://user:password@proxy.internal:3128")

// A proxyError is a failure on the way to the proxy, or within it.
type proxyError struct{ error }

func (e proxyError) Unwrap() error { return e.error }

// A tunnelRefusal is the status with which a proxy turned down a CONNECT.
type tunnelRefusal int

func (r tunnelRefusal) Error() string {
	return "the tunnel was refused with status " + strconv.Itoa(int(r))
}

// ParseProxy reads the value of --proxy; "" is no proxy. The error never repeats the URL.
func ParseProxy(rawURL string) (*url.URL, error) {
	if rawURL = strings.TrimSpace(rawURL); rawURL == "" {
		return nil, nil
	}
	u, err := url.Parse(rawURL)
	if err != nil {
		return nil, errProxyURL
	}
	if _, err := proxyOrigin(u); err != nil {
		return nil, err
	}
	return u, nil
}

func proxyOrigin(u *url.URL) (origin, error) {
	o, err := originOf(u)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return o, errProxyURL
	}
	return o, nil
}

// tunnel reaches o through the proxy. The operator chose the proxy, so the guard does not judge its address.
func (d *dialer) tunnel(ctx context.Context, o origin) (socket, stream net.Conn, err error) {
	proxy, err := proxyOrigin(d.proxy)
	if err == nil {
		socket, err = (&net.Dialer{Resolver: d.resolver}).DialContext(ctx, "tcp", proxy.address())
	}
	if err != nil {
		return nil, nil, proxyError{err}
	}

	opened := socket
	keep := context.AfterFunc(ctx, func() { opened.Close() })
	if stream, err = d.secure(ctx, socket, proxy); err == nil {
		err = requestTunnel(stream, o, d.proxy.User)
	}
	if !keep() {
		err = ctx.Err()
	}
	if err != nil {
		socket.Close()
		return nil, nil, proxyError{err}
	}
	return socket, stream, nil
}

func requestTunnel(stream net.Conn, o origin, user *url.Userinfo) error {
	request := appendHeader([]byte("CONNECT "+o.address()+" HTTP/1.1"), "Host", o.address())
	if user != nil {
		password, _ := user.Password()
		request = appendHeader(request, "Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if _, err := stream.Write(append(request, "\r\n\r\n"...)); err != nil {
		return err
	}
	// The destination speaks only when spoken to, so the buffer takes none of its bytes.
	var header fasthttp.ResponseHeader
	if err := header.Read(bufio.NewReader(stream)); err != nil {
		return err
	}
	if header.StatusCode()/100 != 2 {
		return tunnelRefusal(header.StatusCode())
	}
	return nil
}
