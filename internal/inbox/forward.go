package inbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/bide-dev/bide/receiver"
)

// Forward posts the body to target, with the run key as Idempotency-Key. A
// request that may have arrived and got no answer counts as interrupted.
func Forward(target string, timeout time.Duration) (Handler, error) {
	if u, err := url.Parse(target); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("--forward needs a whole URL, such as http://127.0.0.1:3000/callbacks")
	}
	client := &http.Client{
		// On a reused connection Go resends a request with Idempotency-Key unasked,
		// and one that the application had just closed would look like an interruption.
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       timeout,
	}
	return func(ctx context.Context, callback receiver.Callback) error {
		var connected atomic.Bool
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(callback.Body))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", callback.RunKey)
		response, err := client.Do(request)
		if err != nil {
			cause := errors.Unwrap(err) // without the URL, which may hold a token
			if connected.Load() {
				return fmt.Errorf("%w: %w", receiver.ErrInterrupted, cause)
			}
			return cause
		}
		defer response.Body.Close()
		if response.StatusCode/100 != 2 {
			return fmt.Errorf("the application answered %d", response.StatusCode)
		}
		return nil
	}, nil
}
