package core

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/bide-dev/bide/model"
)

var statuses = map[model.Code]int{
	model.InvalidRequest:       http.StatusBadRequest,
	model.DestinationForbidden: http.StatusBadRequest,
	model.Unauthenticated:      http.StatusUnauthorized,
	model.Forbidden:            http.StatusForbidden,
	model.NotFound:             http.StatusNotFound,
	model.MethodNotAllowed:     http.StatusMethodNotAllowed,
	model.VersionConflict:      http.StatusConflict,
	model.StateConflict:        http.StatusConflict,
	model.NameTaken:            http.StatusConflict,
	model.PayloadTooLarge:      http.StatusRequestEntityTooLarge,
	model.IdempotencyMismatch:  http.StatusUnprocessableEntity,
	model.RateLimited:          http.StatusTooManyRequests,
	model.Internal:             http.StatusInternalServerError,
	model.ServiceUnavailable:   http.StatusServiceUnavailable,
}

// Refuse makes a refusal. Its text says what to do next, and never repeats a value from the request.
func Refuse(code model.Code, format string, args ...any) *model.Problem {
	status := statuses[code]
	return &model.Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// RefuseField refuses one field. The message goes on from the field's name: "must be at least 1".
func RefuseField(code model.Code, location, format string, args ...any) *model.Problem {
	message := strings.TrimSuffix(fmt.Sprintf(format, args...), ".")
	_, name, found := strings.Cut(location, ".")
	if !found {
		name = "The " + location
	}
	problem := Refuse(code, "%s %s.", name, message)
	problem.Errors = []model.FieldError{{Location: location, Message: message}}
	return problem
}

// Invalid refuses one field with invalid_request.
func Invalid(location, format string, args ...any) *model.Problem {
	return RefuseField(model.InvalidRequest, location, format, args...)
}

// Missing says that there is no such resource. Another environment's gets the same answer.
func Missing(noun string) *model.Problem {
	return Refuse(model.NotFound, "There is no such %s in this key's environment. Check the id and the key.", noun)
}

func conflict(format string, args ...any) error { return Refuse(model.StateConflict, format, args...) }

// AsRefusal returns the refusal that err is, or nil.
func AsRefusal(err error) *model.Problem {
	problem, _ := errors.AsType[*model.Problem](err)
	return problem
}
