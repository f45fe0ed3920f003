package manifest

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const oneSchedule = "name: f\nschedules:\n  - name: s\n    endpoint: e\n"

func testVariables(name string) string { return map[string]string{"TOKEN": "t"}[name] }

func TestDataIsKeptAsWritten(t *testing.T) {
	for _, row := range []struct{ name, yaml, want string }{
		{"key order and numbers", "{z: 1.10, a: 12345678901234567890123, e: 1E400, m: -0}", `{"z":1.10,"a":12345678901234567890123,"e":1E400,"m":-0}`},
		{"words and dates are text", "[no, on, 2030-01-31, 12:30, '1', True, ~]", `["no","on","2030-01-31","12:30","1",true,null]`},
		{"keys are text", "{1: a, true: b}", `{"1":"a","true":"b"}`},
		{"merged keys give way", "{a: &a {x: 1, y: 2}, b: {<<: *a, x: 3}}", `{"a":{"x":1,"y":2},"b":{"y":2,"x":3}}`},
		{"variables are not filled in", "'${TOKEN}'", `"${TOKEN}"`},
		{"tagged JSON keeps its escapes", `!json '{"a": "\u00e9\ud83d"}'`, `{"a":"\u00e9\ud83d"}`},
		{"text that looks like something else", `{"<<": "007", "null": "", " a\nb ": "1e999"}`, `{"<<":"007","null":""," a\nb ":"1e999"}`},
	} {
		t.Run(row.name, func(t *testing.T) {
			exported, err := yaml.Marshal(dataNode([]byte(row.want)))
			if err != nil {
				t.Fatal(err)
			}
			for _, data := range []string{row.yaml, strings.ReplaceAll("\n"+string(exported), "\n", "\n      ")} {
				file, err := Parse([]byte(oneSchedule+"    everySeconds: 5\n    data: "+data), testVariables)
				if err != nil {
					t.Fatal(err)
				}
				if got := string(file.Schedules[0].Input.Data); got != row.want {
					t.Errorf("%s\nreads as %s, want %s", data, got, row.want)
				}
			}
		})
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	bomb := "x-0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	const oneEndpoint = "name: f\nendpoints:\n  - name: e\n    url: https://a.example\n"
	for _, row := range []struct{ name, yaml, want string }{
		{"a cron that starts with a star", oneSchedule + "    cron: */5 * * * *", "line 5: a cron expression that starts with"},
		{"a cron that starts with an at sign", oneSchedule + "    cron: @daily", "line 5: a cron expression that starts with"},
		{"a delay", oneSchedule + "    delaySeconds: 5", `line 3: schedule "s": delaySeconds would count from now again`},
		{"a time without a zone", oneSchedule + "    at: 2030-01-31 09:00:00", "has no offset"},
		{"a flag's name", oneSchedule + "    every: 5m", `line 5: "every" is not known here; write everySeconds`},
		{"a field twice", oneSchedule + "    endpoint: f", `line 5: each of schedules has "endpoint" twice`},
		{"a name twice", oneSchedule + "    cron: '@daily'\n  - {name: s}", `line 6: schedule "s" is on line 3 already`},
		{"a postcode or an octal number", oneSchedule + "    data: {zip: 01234}", "line 5: 01234 in data could be a number or text"},
		{"a postcode that is no octal number", oneSchedule + "    data: {zip: 08540}", "line 5: 08540 in data could be a number or text"},
		{"a secret in the file", oneEndpoint + "    secretHeaders: {A: hunter2}", "line 5: secretHeaders.A must come from an environment variable"},
		{"an unset variable", oneEndpoint + "    secretHeaders: {A: '${NONE}', B: '${TOKEN}'}", "line 5: secretHeaders.A needs the environment variable NONE"},
		{"no name", "schedules: []", "line 1: the file needs a name"},
		{"a name too long for its label", "name: " + strings.Repeat("n", 256), "line 1: the file's name"},
		{"nothing", "# only this\n", "the file is empty"},
		{"two documents", "name: a\n---\nname: b", "line 2: a second document"},
		{"a pasted space", "name:\u00a0a\nschedules: []", "line 1: a no-break space"},
		{"tabs", "name: a\nschedules:\n\t- name: s", "indent with spaces"},
		{"an alias of itself", oneSchedule + "    data: &a [*a]", "nests too deeply"},
		{"aliases that double", bomb + oneSchedule + "    data: *a39", "aliases expand too far"},
	} {
		t.Run(row.name, func(t *testing.T) {
			if _, err := Parse([]byte(row.yaml), testVariables); err == nil || !strings.Contains(err.Error(), row.want) {
				t.Errorf("got %v, want %s", err, row.want)
			}
		})
	}
}
