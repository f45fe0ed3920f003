package dashboard

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

const (
	pageSize = 50
	// maxPages bounds the reads for one list. One that comes back short has scanned thousands of rows.
	maxPages = 3
	maxWaits = 3
)

// visit is one request for a page. Templates use what it exports.
type visit struct {
	*Dashboard
	w       http.ResponseWriter
	r       *http.Request
	op      *service.Operation
	session session
	// failure is the first refusal of a read, which takes the page's place.
	failure *model.Problem
	names   names

	// Key is nil until the visitor has signed in.
	Key *core.APIKey
	// Now is by the server's clock, in the visitor's time zone.
	Now time.Time
	// Problem is the refusal of what the visitor asked for, shown above the page.
	Problem *model.Problem
}

func (d *Dashboard) visit(w http.ResponseWriter, r *http.Request) *visit {
	var zone *time.Location
	if cookie, err := r.Cookie("bide_zone"); err == nil {
		zone, _ = core.ParseZone(cookie.Value) // Pages name the zone that they use.
	}
	return &visit{Dashboard: d, w: w, r: r, Now: d.service.Store.Clock().In(cmp.Or(zone, time.UTC))}
}

// ctx lets an operation run to its end even if the browser or the server is going away.
func (*visit) ctx() context.Context { return context.Background() }

func (v *visit) requestID() string { return v.r.Header.Get("Request-Id") }

func (v *visit) refusal(err error) *model.Problem { return v.service.Refusal(err, v.requestID()) }

func (v *visit) id() string { return v.r.PathValue("id") }

// Param returns a value of the query or the form.
func (v *visit) Param(name string) string { return v.r.Form.Get(name) }

// Posted reports whether the request is a form's.
func (v *visit) Posted() bool { return v.r.Method == http.MethodPost }

// Can reports whether the key has the scope of an operation.
func (v *visit) Can(operation string) bool { return v.Key.Has(service.Find(operation).Scope) }

// do runs an operation. If it is refused, the result is a zero one.
func do[T any](v *visit, operation string, call service.Call) (*T, *model.Problem) {
	call.Token, call.RequestID = v.session.Token, v.requestID()
	reply := v.service.Do(v.ctx(), service.Find(operation), &call)
	// A page takes several requests, so one for a limited key waits for its turn.
	for waits := 0; waits < maxWaits && reply.Status == http.StatusTooManyRequests; waits++ {
		time.Sleep(time.Second / time.Duration(max(v.Key.MaxPerSecond, 1)))
		reply = v.service.Do(v.ctx(), service.Find(operation), &call)
	}
	if result, ok := reply.Body.(*T); ok {
		return result, nil
	}
	return new(T), reply.Problem()
}

// read is do for what a page cannot be shown without.
func read[T any](v *visit, operation string, call service.Call) *T {
	result, problem := do[T](v, operation, call)
	v.failure = cmp.Or(v.failure, problem)
	return result
}

// list reads up to limit items, going on past pages that come back short.
func list[T any](v *visit, operation string, call service.Call, limit int) (found model.Page[T]) {
	query := url.Values{}
	maps.Copy(query, call.Query)
	call.Query = query
	for range maxPages {
		query.Set("limit", strconv.Itoa(limit-len(found.Items)))
		page := read[model.Page[T]](v, operation, call)
		found.Items, found.NextCursor = append(found.Items, page.Items...), page.NextCursor
		if page.NextCursor == nil || len(found.Items) == limit {
			break
		}
		query.Set("cursor", *page.NextCursor)
	}
	return found
}

// glance reads the newest of a list that a page can do without.
func glance[T any](v *visit, operation string) []T {
	if !v.Can(operation) {
		return nil
	}
	page, _ := do[model.Page[T]](v, operation, where("limit", "500"))
	return page.Items
}

// where makes a call with a query, from names and values in turn.
func where(pairs ...string) service.Call { return service.Call{Query: with(nil, pairs...)} }

// with copies a query and sets names and values in turn. An empty value leaves its name out.
func with(query url.Values, pairs ...string) url.Values {
	out := url.Values{}
	maps.Copy(out, query)
	for i := 0; i+1 < len(pairs); i += 2 {
		out.Set(pairs[i], pairs[i+1])
	}
	maps.DeleteFunc(out, func(_ string, values []string) bool { return values[0] == "" })
	return out
}

// filter makes a call with the named parameters of the page's own query.
func (v *visit) filter(names ...string) service.Call {
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, name, v.Param(name))
	}
	return where(pairs...)
}

// write makes a call on the resource in the path from the posted fields, at the version that the form was shown for.
func (v *visit) write(fields ...field) (service.Call, *model.Problem) {
	call := service.Call{Param: v.id()}
	if version := v.Param("version"); version != "" {
		call.IfMatch = new(strconv.Quote(version))
	}
	var problem *model.Problem
	call.Body, problem = v.posted(fields).body(func(field) bool { return true })
	return call, problem
}

// perform runs the route's operation on the posted fields, and keeps a refusal for the page.
func perform[T any](v *visit, fields ...field) (result *T, ok bool) {
	var call service.Call
	if call, v.Problem = v.write(fields...); v.Problem == nil {
		result, v.Problem = do[T](v, v.op.ID, call)
	}
	return result, v.Problem == nil
}

// act serves a button. It leads back to the resource, or to its list once it is gone.
func act(show func(*visit), fields ...field) func(*visit) {
	return func(v *visit) {
		switch _, ok := perform[struct{}](v, fields...); {
		case !ok:
			show(v)
		case v.op.Method == http.MethodDelete:
			v.done("/" + v.Section())
		default:
			v.done(v.Resource())
		}
	}
}
