// Package terminal shows things to people, and keeps other people's text from driving their terminal.
package terminal

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Is reports whether a reader or a writer is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// unsafe reports whether a character can move the cursor, or reorder the text around it.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || (r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// Safe returns text as one line, with what is unsafe escaped as JSON would have it.
func Safe(line string) string {
	if line = strings.ToValidUTF8(line, "\uFFFD"); !strings.ContainsFunc(line, unsafe) {
		return line
	}
	var safe strings.Builder
	for _, r := range line {
		switch {
		case r == '\n':
			safe.WriteString(`\n`)
		case unsafe(r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// SafeLines is Safe for text that may keep its line breaks.
func SafeLines(lines string) string {
	list := strings.Split(lines, "\n")
	for i := range list {
		list[i] = Safe(list[i])
	}
	return strings.Join(list, "\n")
}

// width counts columns. Most cells are ASCII, and finding graphemes is the bulk of a long table's cost.
func width(cell string) int {
	for i := range len(cell) {
		if cell[i] >= utf8.RuneSelf {
			return runewidth.StringWidth(cell)
		}
	}
	return len(cell)
}

// Snip makes text safe, and shortens it to a number of columns.
func Snip(line string, columns int) string {
	if line = Safe(line); width(line) > columns {
		return runewidth.Truncate(line, columns, "…")
	}
	return line
}

// Table writes rows in columns, every cell made safe.
func Table(out io.Writer, rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = Safe(row[i]); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(row[i]))
		}
	}
	buffer := bufio.NewWriterSize(out, 64<<10)
	var line []byte
	for _, row := range rows {
		line = line[:0]
		for i, cell := range row {
			if line = append(line, cell...); i < len(row)-1 {
				line = append(line, strings.Repeat(" ", widths[i]-width(cell)+2)...)
			}
		}
		if _, err := buffer.Write(append(bytes.TrimRight(line, " "), '\n')); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

// Bar shows the progress of long work. It draws nothing unless it is on a terminal.
type Bar struct{ bar *progressbar.ProgressBar }

// NewBar starts a bar. A total of -1 is unknown.
func NewBar(out io.Writer, title string, total int) Bar {
	if !Is(out) || total == 0 {
		return Bar{}
	}
	return Bar{progressbar.NewOptions(total, progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(title),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(24), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())}
}

// Add counts work as done.
func (b Bar) Add(n int) {
	if b.bar != nil {
		_ = b.bar.Add(n) // It fails only to draw.
	}
}

// Clear wipes the bar off its line, until the next Add.
func (b Bar) Clear() {
	if b.bar != nil {
		_ = b.bar.Clear() // It fails only to draw.
	}
}

// Ask puts a question, and reports whether the answer was yes.
func Ask(ctx context.Context, in io.Reader, out io.Writer, question string) bool {
	fmt.Fprint(out, Safe(question), " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}
