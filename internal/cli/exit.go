package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/manifest"
	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
)

// The exit statuses, which docs/cli.md promises to scripts.
const (
	exitFailed      = 1
	exitInvalid     = 2
	exitDenied      = 3
	exitNotFound    = 4
	exitConflict    = 5
	exitUnavailable = 6
	exitPartial     = 7
	exitDiffers     = 8
	exitInterrupted = 130
)

var exitByHTTPStatus = map[int]int{
	http.StatusBadRequest: exitInvalid, http.StatusRequestEntityTooLarge: exitInvalid,
	http.StatusUnauthorized: exitDenied, http.StatusForbidden: exitDenied,
	http.StatusNotFound: exitNotFound,
	http.StatusConflict: exitConflict, http.StatusUnprocessableEntity: exitConflict,
	http.StatusTooManyRequests: exitUnavailable, http.StatusServiceUnavailable: exitUnavailable,
}

// exitError is an error that knows its exit status.
type exitError struct {
	status int
	error
}

func (e exitError) Unwrap() error { return e.error }

// unsettledCreate is a create that failed, and may have been carried out all the same.
type unsettledCreate struct {
	error
	// flags make a rerun the same request.
	flags string
}

func (e unsettledCreate) Unwrap() error { return e.error }

func exitf(status int, format string, args ...any) error {
	return exitError{status, fmt.Errorf(format, args...)}
}

func invalidf(format string, args ...any) error { return exitf(exitInvalid, format, args...) }

func exitStatus(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.status
	}
	if problem, ok := errors.AsType[*model.Problem](err); ok && exitByHTTPStatus[problem.Status] != 0 {
		return exitByHTTPStatus[problem.Status]
	}
	if _, ok := errors.AsType[*manifest.Fault](err); ok {
		return exitInvalid
	}
	switch {
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, errNoKey):
		return exitDenied
	case errors.Is(err, client.ErrNoAnswer):
		return exitUnavailable
	}
	return exitFailed
}

// reportError says what went wrong and, where it can, what to do.
func reportError(out io.Writer, err error, asJSON bool) {
	text := err.Error()
	call, isCall := errors.AsType[*client.Error](err)
	if isCall {
		text = strings.Replace(text, call.Operation+": ", "", 1)
	}
	problem, refused := errors.AsType[*model.Problem](err)
	switch {
	case refused:
		text = strings.Replace(text, problem.Error(), fmt.Sprintf("%s (%s)", problem.Detail, problem.Code), 1)
		if isCall && problem.Code == model.Internal {
			text += "\nThe server's log has more under " + call.Response.RequestID() + "."
		}
		if problem.Code == model.Unauthenticated {
			text += "\nThe key comes from BIDE_API_KEY or BIDE_API_KEY_FILE, or else from a local server's admin.key."
		}
	case errors.Is(err, context.Canceled):
		text = "interrupted"
	case errors.Is(err, client.ErrNoAnswer):
		text += "\nCheck BIDE_API_URL, and that the server is running."
	}
	if create, ok := errors.AsType[unsettledCreate](err); ok {
		text += "\nTo try again without the risk of making two, use " + create.flags
	}
	if !asJSON {
		fmt.Fprintln(out, "bide:", terminal.SafeLines(text))
		return
	}
	failure := map[string]any{"message": text, "exitCode": exitStatus(err)}
	if refused {
		failure["problem"] = problem
	}
	_ = printJSON(out, map[string]any{"error": failure}) // There is nowhere else to report to.
}
