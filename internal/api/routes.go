package api

import (
	"net/url"
	"slices"
	"strings"

	"github.com/bide-dev/bide/internal/service"
)

// route is a path, or what comes before and after the one parameter in it.
type route struct {
	prefix, suffix string
	hasParam       bool
	operations     []*service.Operation
}

// routes are in the order in which to try them: the longest fixed beginning first.
var routes = func() (routes []*route) {
	byPath := map[string]*route{}
	for _, op := range service.Operations {
		r := byPath[op.Path]
		if r == nil {
			r = &route{}
			r.prefix, r.suffix, r.hasParam = strings.Cut(op.Path, "{"+op.Param()+"}")
			byPath[op.Path], routes = r, append(routes, r)
		}
		r.operations = append(r.operations, op)
	}
	slices.SortStableFunc(routes, func(a, b *route) int { return len(b.prefix) - len(a.prefix) })
	return routes
}()

// match finds the route of a path as it was sent, and its parameter.
func match(path []byte) (*route, string) {
	for _, r := range routes {
		if !r.hasParam {
			if string(path) == r.prefix {
				return r, ""
			}
			continue
		}
		end := len(path) - len(r.suffix)
		if end <= len(r.prefix) || string(path[:len(r.prefix)]) != r.prefix || string(path[end:]) != r.suffix {
			continue
		}
		// A name may hold slashes; an id may not.
		raw := string(path[len(r.prefix):end])
		if param, err := url.PathUnescape(raw); err == nil && (r.operations[0].Param() == "name" || !strings.Contains(raw, "/")) {
			return r, param
		}
	}
	return nil, ""
}

func (r *route) operation(method []byte) *service.Operation {
	for _, op := range r.operations {
		if op.Method == string(method) {
			return op
		}
	}
	return nil
}

func (r *route) allow() string {
	var methods []string
	for _, op := range r.operations {
		methods = append(methods, op.Method)
	}
	return strings.Join(methods, ", ")
}
