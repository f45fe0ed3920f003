package cli

import (
	"strings"

	"github.com/urfave/cli/v3"
)

// A usage that starts with "`KIND`: " names its placeholder without saying it twice.
func init() {
	standard := cli.FlagStringer
	cli.FlagStringer = func(flag cli.Flag) string {
		names, usage, _ := strings.Cut(standard(flag), "\t")
		names, _, _ = strings.Cut(names, " [ ")
		if documented, ok := flag.(cli.DocGenerationFlag); ok && strings.HasPrefix(documented.GetUsage(), "`") {
			if _, rest, found := strings.Cut(documented.GetUsage(), "`: "); found {
				usage = rest
			}
		}
		return names + "\t" + usage
	}
}

var resourceUsages = map[string]string{
	"schedules":    "When to call, and with what data",
	"occurrences":  "Single runs of schedules: why one is late, and sending it again",
	"attempts":     "The HTTP requests made for occurrences",
	"endpoints":    "Where callbacks go, how they are signed, and how fast",
	"forecast":     "How many runs lie ahead",
	"stats":        "Outcomes, lateness and the backlog",
	"keys":         "API keys",
	"environments": "Tenants",
	"clock":        "The movable clock of `bide dev`",
}

// descriptions replace those of the table that speak of requests rather than commands.
var descriptions = map[string]string{
	"schedules.create": "Say when with one of --in, --at, --every and --cron, and where with --endpoint or --url.\n\n" +
		"  bide schedules create --in 30s --url https://example.com/hook --data '{\"order\":17}'\n" +
		"  bide schedules create --at '2030-01-31 09:00' --tz Europe/Paris --endpoint billing --data @invoice.json\n" +
		"  bide schedules create --cron '0 9 * * MON-FRI' --tz America/New_York --endpoint billing --name digest",
	"schedules.list":   "  bide schedules list --status active --label team=billing",
	"schedules.update": "Only what is named changes. It applies to occurrences not yet attempted.\n\n  bide schedules update digest --cron '0 8 * * *' --clear end-at",
	"schedules.put": "An identical definition changes nothing, even once completed; but --in counts from now again, which makes a debounce.\n\n" +
		"  bide schedules put heartbeat-missed --in 10m --endpoint pager",
	"schedules.batch":  "--items is an array of create bodies, each of which succeeds or fails alone. For more than 1,000, use `bide import`.",
	"schedules.bulk":   "It counts the matches and asks before it changes any.\n\n  bide schedules bulk pause --label team=billing",
	"occurrences.list": "To find callbacks that never arrived:\n\n  bide occurrences list --state terminal_failed --finished-since 2h",
	"occurrences.bulk": "It counts the matches and asks before it changes any.\n\n  bide occurrences bulk redeliver --state terminal_failed --endpoint billing",
	"attempts.feed":    "It prints one stretch, and the cursor to give to --after for the next. `bide tail` keeps following.",
	"endpoints.create": "The answer has the signing secret, which no read returns.\n\n" +
		"  TOKEN='Bearer …' bide endpoints create --name billing --url https://example.com/hook --secret-header Authorization=TOKEN",
	"endpoints.list":      "  bide endpoints list --health down",
	"endpoints.update":    "Only what is named changes, and --clear restores a default. It applies from the next attempt.",
	"environments.update": "--clear alert-endpoint turns alerts off.",
	"clock.advance":       "It steps through every due time on the way, and ends when each attempt has had its outcome.\n\n  bide clock advance 30d",
}
