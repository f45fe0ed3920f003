package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// memoryCap bounds the server's heap and stacks, in KiB. An allocation past it ends the process.
const memoryCap = 384 << 10

func pairs(n int, value string) string {
	members := make([]string, n)
	for i := range members {
		members[i] = fmt.Sprintf(`"%x":%q`, i, value)
	}
	return object(members...)
}

func TestLimitsUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	address, token := proctest.FreeAddr(t), service.NewToken()
	proctest.Start(t, proctest.Command([]string{"BIDE_BOOTSTRAP_KEY=" + token}, "sh", "-c", fmt.Sprint("ulimit -d ", memoryCap, ` && exec "$@"`), "sh",
		proctest.Build(t, "cmd/bide"), "serve", "--data", t.TempDir(), "--listen", address, "--allow-destinations", "127.0.0.1/32")).AwaitListening(address)
	u := &user{T: t, api: servertest.Attach(t, "http://"+address, token), sink: servertest.NewSink(t)}
	u.endpoint = u.addEndpoint(u.sink, "").Endpoint.ID

	const create, batch, endpoints = "POST /v1/schedules", "POST /v1/schedules/batch", "POST /v1/endpoints"
	const invalid, tooLarge = model.InvalidRequest, model.PayloadTooLarge
	x, url, item := func(n int) string { return strings.Repeat("x", n) }, member("url", u.sink.URL), u.body(inAnHour)
	padded := func(body string) func(int) string {
		return func(n int) string { return body + strings.Repeat(" ", n-len(body)) }
	}
	for i, row := range []struct {
		route      string
		body       func(n int) string
		limit, far int
		code       model.Code
		// named is in the refusal's detail.
		named string
	}{
		{create, func(n int) string { return u.body(inAnHour, member("data", x(n-2))) }, 256 << 10, 1000 << 10, tooLarge, "256 KiB"},
		{create, func(n int) string { return u.body(inAnHour, `"data":`+strings.Repeat("[", n)+strings.Repeat("]", n)) }, 64, 500_000, invalid, "64 levels"},
		{create, func(n int) string {
			return u.body(inAnHour, `"data":`+strings.Repeat(`{"b":0,"a":`, n)+`"`+x(n*80)+`"`+strings.Repeat("}", n))
		}, 64, 9000, invalid, "64 levels"},
		{create, padded(item), 1 << 20, 64 << 20, tooLarge, "1 MiB"},
		{batch, padded(`{"items":[` + item + `]}`), 16 << 20, 64 << 20, tooLarge, "16 MiB"},
		{batch, func(n int) string { return `{"items":[` + item + strings.Repeat(",0", n-1) + `]}` }, 1000, 8_000_000, invalid, "1000 items"},
		{create, func(n int) string { return u.body(inAnHour, `"labels":`+pairs(n, "")) }, 16, 90_000, invalid, "16 labels"},
		{create, func(n int) string { return u.body(inAnHour, member("name", x(n))) }, 255, 1_000_000, invalid, "255 bytes"},
		{endpoints, func(n int) string { return object(url, `"headers":`+pairs(n, "")) }, 32, 90_000, invalid, "32 headers"},
		{endpoints, func(n int) string { return object(url, `"headers":{"A":"x"},"secretHeaders":`+pairs(1, x(n-3))) }, 16 << 10, 1_000_000, invalid, "16 KiB"},
		{endpoints, func(n int) string { return object(member("url", u.sink.URL+"/"+x(n-len(u.sink.URL)-1))) }, 4096, 1_000_000, invalid, "4096 bytes"},
		{create, func(n int) string { return object(inAnHour, member("url", u.sink.URL+"/"+x(n-len(u.sink.URL)-1))) }, 4096, 1_000_000, invalid, "4096 bytes"},
	} {
		for _, n := range []int{row.limit - 1, row.limit} {
			must[any](u, row.route, row.body(n), keyHeader, fmt.Sprint(aKey, i, n))
		}
		for _, n := range []int{row.limit + 1, row.far} {
			if detail := u.refused(row.code, row.route, row.body(n), keyHeader, aKey).Detail; !strings.Contains(detail, row.named) {
				t.Errorf("the refusal of %d does not name %s: %s", n, row.named, detail)
			}
		}
	}
	equal(t, "an item with a million labels", statuses(u.batch("", u.body(inAnHour, `"labels":`+pairs(1_400_000, "")), item)), []int{413, 201})
	equal(t, "an item with data over its limit", statuses(u.batch("", u.body(inAnHour, member("data", x(256<<10))), item)), []int{413, 201})
	equal(t, "a batch that is full both ways", len(u.batch("", strings.Fields(strings.Repeat(u.body(inAnHour, member("data", x(16_000)))+" ", 1000))...)), 1000)
}
