package api_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/bide-dev/bide/model"
)

// A surface makes a request with a key, and returns the refusal's code, if any, and the whole answer.
type surface func(u *user, a aim) (model.Code, string)

// notOffered stands for an operation that a surface does not have, or does not show to this key.
const notOffered model.Code = "not offered"

// values is the fields as a query or a form.
func (a aim) values(u *user) url.Values {
	var fields map[string]any
	equal(u, "reading the fields", json.Unmarshal([]byte(object(a.fields)), &fields), nil)
	values := url.Values{}
	for name, value := range fields {
		values.Set(name, fmt.Sprint(value))
	}
	return values
}

func overHTTP(u *user, a aim) (model.Code, string) {
	path, body := strings.Replace(a.op.Path, "{"+a.op.Param()+"}", a.param, 1), object(a.fields)
	if a.op.Method == http.MethodGet {
		path, body = path+"?"+a.values(u).Encode(), ""
	}
	r := u.api.Call(a.op.Method+" "+path, body)
	return r.Problem().Code, string(r.Body)
}

func overMCP(u *user, a aim) (model.Code, string) {
	arguments := object(a.fields)
	if a.op.Param() != "" {
		arguments = object(a.fields, member(a.op.Param(), a.param))
	}
	r := u.api.Call("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+object(member("name", strings.ReplaceAll(a.op.ID, ".", "_")), `"arguments":`+arguments)+`}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	var answer struct {
		Result struct{ Content []struct{ Text string } }
	}
	if json.Unmarshal(r.Body, &answer) != nil || len(answer.Result.Content) == 0 {
		return cmp.Or(r.Problem().Code, notOffered), string(r.Body)
	}
	var problem model.Problem
	text := answer.Result.Content[0].Text
	equal(u, "reading a result", json.Unmarshal([]byte(text), &problem), nil)
	return problem.Code, text
}

// overDashboard signs in and asks for the operation's page, whose address mostly follows from its id.
func overDashboard(u *user, a aim) (model.Code, string) {
	noun, verb, _ := strings.Cut(a.op.ID, ".")
	last, renamed := map[string]string{"list": "", "read": "", "create": "new", "update": "edit", "rotateSecret": "rotate"}[verb]
	if !renamed {
		last = verb
	}
	page, _ := url.JoinPath(u.api.URL, noun, a.param, last)
	if path, ok := map[string]string{"stats.read": "/timeline", "attempts.feed": "/latest", "occurrences.bulk": "/failures/redeliver"}[a.op.ID]; ok {
		page = u.api.URL + path
	}
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar, Transport: &http.Transport{}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	defer browser.CloseIdleConnections()
	send := func(method, to string, form url.Values) (int, string) {
		request, _ := http.NewRequest(method, to, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r, err := browser.Do(request)
		if err != nil {
			u.Fatal(err)
		}
		defer r.Body.Close()
		body, _ := io.ReadAll(r.Body)
		if strings.HasPrefix(r.Header.Get("Location"), "/sign-in") {
			return http.StatusUnauthorized, ""
		}
		// A form shows again the id that was typed into it.
		return r.StatusCode, strings.ReplaceAll(string(body), cmp.Or(a.values(u).Get("endpoint"), "\x00"), "")
	}
	send(http.MethodPost, u.api.URL+"/sign-in", url.Values{"key": {u.api.Token}})
	var status int
	var text string
	if a.op.Method == http.MethodGet {
		status, text = send(http.MethodGet, page+"?"+a.values(u).Encode(), nil)
	} else {
		form := a.values(u)
		if verb == "bulk" {
			form = url.Values{"state": {model.Succeeded}, "endpoint": {a.endpoint}, "dryRun": {"false"}}
		}
		form.Set("kind", "delay")
		form.Set("idempotencyKey", rand.Text())
		status, text = send(http.MethodPost, page, form)
	}
	if status == http.StatusBadRequest && verb == "update" {
		return "", text // It was let in, and wants the whole form.
	}
	if strings.Contains(text, "no such route") {
		return notOffered, text
	}
	return map[int]model.Code{
		400: model.InvalidRequest, 401: model.Unauthenticated, 403: model.Forbidden, 404: model.NotFound, 409: model.StateConflict, 500: model.Internal,
	}[status], text
}
