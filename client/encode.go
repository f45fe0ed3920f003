package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bide-dev/bide/model"
)

// call is Do with types. Its input is the query of a GET and the body of anything else.
func call[Out any](ctx context.Context, c *Client, operation, param string, in any, options []Option) (*Out, error) {
	request := Request{Param: param}
	var err error
	if in != nil {
		if routes[operation].method == http.MethodGet {
			request.Query, err = queryOf(in)
		} else {
			request.Body, err = marshal(in)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", operation, err)
	}
	response, err := c.Do(ctx, operation, request, options...)
	if err != nil {
		return nil, err
	}
	out := new(Out)
	if err := json.Unmarshal(response.Body, out); err != nil {
		return nil, &Error{Operation: operation, Err: fmt.Errorf("%w: %w", ErrUnexpectedResponse, err), Response: response}
	}
	return out, nil
}

// marshal leaves <, > and & in data as they were written, which json.Marshal would not.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// queryOf turns a struct of strings, numbers and lists of strings into parameters.
func queryOf(in any) (url.Values, error) {
	raw, err := marshal(in)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return nil, err
	}
	query := url.Values{}
	for name, value := range fields {
		values, ok := value.([]any)
		if !ok {
			values = []any{value}
		}
		for _, value := range values {
			query.Add(name, fmt.Sprint(value))
		}
	}
	return query, nil
}

// withNull sets a member of an object, or of one inside it, to null.
func withNull(object []byte, field string) ([]byte, error) {
	members := map[string]json.RawMessage{}
	if string(object) == "null" {
		return object, nil
	}
	var err error
	if len(object) > 0 {
		if err = json.Unmarshal(object, &members); err != nil || members == nil {
			return nil, errors.New("the body is not a JSON object")
		}
	}
	switch name, rest, nested := strings.Cut(field, "."); {
	case nested && name != "retry":
		// Any other object is replaced whole, so this would drop its other members too.
		return nil, fmt.Errorf("only retry is cleared member by member; send %s as it should be", name)
	case nested:
		members[name], err = withNull(members[name], rest)
	case members[name] != nil && string(members[name]) != "null":
		err = errors.New("the update also sets it")
	default:
		members[name] = json.RawMessage("null")
	}
	if err != nil {
		return nil, err
	}
	return marshal(members)
}

// allKeyed reports whether every item of a batch has an idempotency key.
func allKeyed(body []byte) bool {
	type item struct {
		IdempotencyKey string `json:"idempotencyKey"`
	}
	var batch struct{ Items []item }
	return json.Unmarshal(body, &batch) == nil && !slices.Contains(batch.Items, item{})
}

// all yields the items of every page from cursor on. Only a null cursor ends a list: an empty page does not.
func all[T any](cursor string, list func(cursor string) (*model.Page[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for next := &cursor; next != nil; {
			page, err := list(*next)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			next = page.NextCursor
		}
	}
}
