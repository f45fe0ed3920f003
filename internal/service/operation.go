package service

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/bide-dev/bide/internal/core"
)

// Operation is one thing that a caller can do. Routes, the OpenAPI file and MCP tools all come from these.
type Operation struct {
	ID, Method, Path string
	// Summary is one line; Description says what a caller, or an agent, must know besides.
	Summary, Description string
	// Scope is empty only where the path itself proves the right.
	Scope string
	// Status is that of a success.
	Status int
	// Idempotent reads Idempotency-Key; Conditional reads If-Match; Versioned answers with an ETag.
	Idempotent, Conditional, Versioned bool
	// ReadOnly changes nothing; Destructive may end, erase or overwrite something.
	ReadOnly, Destructive bool
	// Secret answers with a secret. Dev exists only in `bide dev`.
	Secret, Dev bool
	// Query, Body and Result are types from package model, or nil. A PATCH's Body takes null to clear a field.
	Query, Body, Result reflect.Type
	// BodyOptional lets the body be left out.
	BodyOptional bool

	run func(*Service, *request) (any, error)
}

// Find returns the operation with an id, or nil.
func Find(id string) *Operation {
	for _, op := range Operations {
		if op.ID == id {
			return op
		}
	}
	return nil
}

// Param is the name of the path's parameter, or empty.
func (op *Operation) Param() string {
	_, rest, _ := strings.Cut(op.Path, "{")
	name, _, _ := strings.Cut(rest, "}")
	return name
}

// Subject is the noun that the path begins with, such as occurrence in /v1/occurrences/{id}/attempts.
func (op *Operation) Subject() string { return strings.TrimSuffix(strings.Split(op.Path, "/")[2], "s") }

// MaxBody is the size of the largest body that the operation takes.
func (op *Operation) MaxBody() int {
	if op.ID == "schedules.batch" {
		return core.MaxBatchBytes
	}
	return core.MaxRequestBytes
}

// none is the input of an operation that takes none, or the result of one that answers 204.
type none struct{}

func typeOf[T any]() reflect.Type {
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[none]() {
		return t
	}
	return nil
}

// define completes an operation from its handler, whose input is the query of a GET and the body of anything else.
func define[In, Out any](op Operation, route string, handler func(*Service, *request, *In) (*Out, error)) *Operation {
	return defineWith[In](op, route, handler, func(r *request, in *In) error {
		if strings.HasPrefix(route, http.MethodGet) {
			return decodeQuery(r.Query, in)
		}
		return decodeBody(r.Body, in)
	})
}

// definePatch is define for a PATCH.
func definePatch[In, Out any](op Operation, route string, handler func(*Service, *request, *core.Patch[In]) (*Out, error)) *Operation {
	return defineWith[In](op, route, handler, func(r *request, in *core.Patch[In]) error { return decodePatch(r.Body, in) })
}

// defineWith is define for a handler that takes its input in another form than the documented one.
func defineWith[Documented, In, Out any](op Operation, route string, handler func(*Service, *request, *In) (*Out, error), decode func(*request, *In) error) *Operation {
	op.Method, op.Path, _ = strings.Cut(route, " ")
	if op.Result = typeOf[Out](); op.Result == nil {
		op.Status = http.StatusNoContent
	}
	op.Status = cmp.Or(op.Status, http.StatusOK)
	if op.Method == http.MethodGet {
		op.Query, op.ReadOnly = typeOf[Documented](), true
	} else {
		op.Body = typeOf[Documented]()
	}
	op.run = func(s *Service, r *request) (any, error) {
		// A bulk action's ?dryRun=true must not be ignored.
		if op.Method != http.MethodGet && len(r.Query) > 0 {
			return nil, decodeQuery(r.Query, &none{})
		}
		in := new(In)
		if err := decode(r, in); err != nil {
			return nil, err
		}
		out, err := handler(s, r, in)
		if err != nil || op.Result == nil {
			return nil, err
		}
		return out, nil
	}
	return &op
}
