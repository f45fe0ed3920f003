package importer

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/internal/core"
)

// lineID stands for what a line says, and for how many lines before it said the
// same. So it survives moving, reformatting and correcting other lines.
type lineID [16]byte

// identify returns the id of a line. seen counts the lines so far.
func identify(text []byte, seen map[lineID]uint32) lineID {
	sum := sha256.Sum256(core.Canonical(text))
	id := lineID(sum[:])
	earlier := seen[id]
	seen[id]++
	binary.BigEndian.PutUint32(id[12:], binary.BigEndian.Uint32(id[12:])+earlier)
	return id
}

// eachLine visits the lines that are not blank. One that is too long comes cut off just past the limit.
func eachLine(in io.Reader, visit func(number int, text []byte) error) error {
	reader := bufio.NewReaderSize(in, core.MaxRequestBytes+len("\r\n"))
	for number := 1; ; number++ {
		text, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			text = bytes.Clone(text)
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
		} else {
			// Files that were joined keep each one's byte order mark.
			text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(text) > 0 {
			if err := visit(number, text); err != nil {
				return err
			}
		}
		if err != nil {
			return nil //nolint:nilerr // It is the end of the file.
		}
	}
}

var asWritten = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))

// item is a line: the members that an import looks at, and the rest as they were written.
type item struct {
	Endpoint       *string        `json:"endpoint,omitzero"`
	Name           *string        `json:"name,omitzero"`
	DelaySeconds   jsontext.Value `json:"delaySeconds,omitzero"`
	IdempotencyKey *string        `json:"idempotencyKey,omitzero"`
	Rest           jsontext.Value `json:",embed"` //nolint:staticcheck // It is newer than the linter.
}

// parseItem returns a line's item, or else what is wrong with it.
func parseItem(text []byte) (it item, fault string) {
	switch {
	case len(text) > core.MaxRequestBytes:
		return it, "A line may be at most 1 MiB."
	case !utf8.Valid(text):
		return it, "This is not UTF-8. Save the file in that encoding."
	case text[0] != '{':
		return it, "Each line must be one whole JSON object."
	}
	err := json.Unmarshal(text, &it, asWritten)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return it, fmt.Sprintf("Each line must be one whole JSON object: %v at byte %d.", syntax.Err, syntax.ByteOffset+1)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return it, semantic.JSONPointer.LastToken() + " must be a string."
	}
	return it, ""
}
