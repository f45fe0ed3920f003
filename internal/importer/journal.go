package importer

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// The server forgets idempotency keys after a day. The journal remembers, on
// this machine, which lines went in: hashes and ids, and none of their content.
type journal struct{ file *os.File }

// record is one line of the journal. Ids of lines are packed end to end.
type record struct {
	Name   string    `json:"name"`
	Server string    `json:"server"`
	Key    string    `json:"key"`
	At     time.Time `json:"at"`
	// Sent is written before a batch goes; Made, by endpoint, and Refused when it has been answered.
	Sent    []byte          `json:"sent,omitzero"`
	Made    map[string]made `json:"made,omitzero"`
	Refused []byte          `json:"refused,omitzero"`
}

// made is the lines of a batch that went in for one endpoint, and the id of one of their schedules.
type made struct {
	Schedule string `json:"schedule"`
	Lines    []byte `json:"lines"`
}

func openJournal(path string) (journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return journal{}, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	return journal{file}, err
}

// add starts with a line break, so that a record that a crash cut short spoils no other.
func (j journal) add(r *record) error {
	text, err := json.Marshal(r, asWritten)
	if err != nil {
		return err
	}
	if _, err := j.file.Write(append([]byte("\n"), text...)); err != nil || r.Sent == nil {
		return err
	}
	return j.file.Sync()
}

func (j journal) each(visit func(*record)) error {
	for reader := bufio.NewReader(j.file); ; {
		text, err := reader.ReadBytes('\n')
		var r record
		if json.Unmarshal(text, &r) == nil {
			visit(&r)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func unpack(packed []byte) (ids []lineID) {
	for id := range slices.Chunk(packed, len(lineID{})) {
		if len(id) == len(lineID{}) {
			ids = append(ids, lineID(id))
		}
	}
	return ids
}
