package tezlog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/go-faster/jx"
)

// ErrNoRecords is the error for input that holds nothing of Tez's history.
var ErrNoRecords = errors.New("this holds no record of Tez's history that can be read; copy it again")

// simpleRecord matches what only simple history has: a record's end before the next record, its own
// spellings, or YARN's heading for its file.
var simpleRecord = regexp.MustCompile(`\}\x01\r?\n\{"entity"|` +
	`^[\x{feff}\s]*\{"entity":"(?:tez_application_\w+","entitytype":"TEZ_APPLICATION","otherinfo"|` +
	`\w+","entitytype":"TEZ_\w+",(?:"relatedEntities"|"events":\[\{"ts"))|` +
	`^(?:.*\n){0,8}LogType:history\.txt`)

// IsSimple reports whether unpacked input that starts with head is simple history.
func IsSimple(head []byte) bool { return simpleRecord.Match(head) }

// AddSimple is AddHistory for simple history that is already unpacked. Each line of it is one entity.
func (h *History) AddSimple(r io.Reader) error {
	const (
		bufferBytes = 256 << 10
		// maxJunkLines ends the reading of a large file that is something else.
		maxJunkLines = 100_000
	)
	lines := bufio.NewScanner(&limited{source: r, left: MaxBytes, tooLarge: ErrTooLarge})
	lines.Buffer(make([]byte, bufferBytes), maxRecordBytes)
	// What was added before may have been another piece of the file.
	h.lastWasDamaged = false
	h.latest = nil
	records := 0
	junk := 0 // lines since the last record
	for junk < maxJunkLines && lines.Scan() {
		isRecord, err := h.AddLine(lines.Bytes())
		if err != nil {
			return err
		}
		junk++
		if isRecord {
			records++
			junk = 0
		}
	}
	err := lines.Err()
	isCutAfterRecords := records > 0 && errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return errLongRecord
	case err != nil && !isCutAfterRecords:
		return err
	case records == 0:
		return ErrNoRecords
	}
	return nil
}

// AddLine adds one line of simple history, and reports whether it was a record.
func (h *History) AddLine(line []byte) (bool, error) {
	line = bytes.Trim(line, "\ufeff\x01 \t\r")
	var e entity
	err := jx.DecodeBytes(line).Obj(func(d *jx.Decoder, key string) error { return e.field(d, key) })
	if err != nil || e.kind == "" {
		h.lastWasDamaged = h.lastWasDamaged || bytes.Contains(line, []byte(`"`))
		return false, nil
	}
	// A last line that is cut is no damage: it shows in the DAG that has no end. YARN's footer may follow it.
	if h.lastWasDamaged {
		h.noteDamage()
		h.lastWasDamaged = false
	}
	return true, h.add(&e)
}
