package mcp_test

import (
	"crypto/rand"
	"testing"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/mcp/mcptest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

// BenchmarkSurfaces makes the same calls, one at a time and decoded, over plain HTTP, the Go client and MCP.
func BenchmarkSurfaces(b *testing.B) {
	s, url := servertest.Start(b), servertest.NewSink(b).URL
	c, agent := client.New(client.Config{BaseURL: s.URL, APIKey: s.Token}), mcptest.Connect(b, mcptest.HTTP(s.URL, s.Token))
	in := model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(3600)}, URL: url}
	check := func(_ any, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for range 50 {
		check(c.Schedules.Create(b.Context(), in))
	}
	for _, bench := range []struct {
		name string
		call func()
	}{
		{"create/http", func() {
			servertest.Must[model.ScheduleResult](s, "POST /v1/schedules", in, "Idempotency-Key", rand.Text())
		}},
		{"create/client", func() { check(c.Schedules.Create(b.Context(), in)) }},
		{"create/mcp", func() {
			mcptest.Must[model.ScheduleResult](agent, "schedules_create", `{"delaySeconds":3600,"url":"`+url+`","idempotencyKey":"`+rand.Text()+`"}`)
		}},
		{"list/http", func() { servertest.Must[model.Page[model.Schedule]](s, "GET /v1/schedules", nil) }},
		{"list/client", func() { check(c.Schedules.List(b.Context(), model.ScheduleQuery{})) }},
		{"list/mcp", func() { mcptest.Must[model.Page[model.Schedule]](agent, "schedules_list", `{}`) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				bench.call()
			}
		})
	}
}
