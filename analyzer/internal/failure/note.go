package failure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/errtree"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// A note is a clue written down, a field a line. It stands in a stored job for all its error text and its logs.
// These labels are part of the store's format.
const (
	noteHeader     = "hjob's summary of the error\n"
	causeLabel     = "Cause"
	summaryLabel   = "Summary"
	errorLabel     = "Error"
	whereLabel     = "Where"
	figuresLabel   = "Figures"
	signatureLabel = "Signature"
)

// note writes the clue down. It cuts the error to stay within a limit, but not to nothing.
func (c clue) note(limit int) string {
	// A stored run, with all its counters, must stay within 2 KB.
	const (
		leastErrorBytes = 160
		mostErrorBytes  = 360
	)
	var note strings.Builder
	note.WriteString(noteHeader)
	write := func(label, value string) {
		if value != "" {
			note.WriteString(label + ": " + value + "\n")
		}
	}
	write(causeLabel, c.record.ID)
	write(summaryLabel, c.record.notedSummary())
	write(whereLabel, c.where)
	write(signatureLabel, c.signature)
	write(figuresLabel, c.figures)
	room := limit - note.Len() - len(errorLabel+": \n")
	write(errorLabel, fit(c.detail, c.proof, min(max(room, leastErrorBytes), mostErrorBytes)))
	return strings.TrimSuffix(note.String(), "\n")
}

func isNote(text string) bool { return strings.HasPrefix(text, noteHeader) }

// readNote reports false for a text that is no note.
func (c Catalogue) readNote(from source) (clue, bool) {
	if from.log || !isNote(from.Error) {
		return clue{}, false
	}
	fields := map[string]string{}
	for line := range strings.Lines(from.Error) {
		label, value, _ := strings.Cut(line, ": ")
		fields[label] = plaintext.OneLine(value)
	}
	kept := clue{
		record:    c.noted(fields, from),
		detail:    fit(fields[errorLabel], "", maxDetailBytes),
		where:     plaintext.Shorten(fields[whereLabel], maxWhereBytes),
		figures:   plaintext.Shorten(fields[figuresLabel], maxFiguresBytes),
		signature: plaintext.Shorten(fields[signatureLabel], maxSignatureBytes),
	}
	kept.weight = weightOf(kept.record)
	if kept.record == unknownRecord {
		kept.figures = settingsNamed(kept.figures) // they are shown to everyone, so they must be keys and no more
	}
	return kept, true
}

const maxSignatureBytes = 16

// noted finds a note's record. The catalogue may have changed since the note was written, so the error that the note
// quotes is also looked up afresh.
func (c Catalogue) noted(fields map[string]string, from source) *record {
	id := fields[causeLabel]
	isNoted := func(r *record) bool { return r.ID == id && r.notedSummary() == fields[summaryLabel] }
	if i := slices.IndexFunc(c.site, isNoted); i >= 0 {
		return c.site[i]
	}
	from.Error = fields[errorLabel]
	afresh := c.name(newChain([]*errtree.Error{{Message: from.Error}}, from)).record
	if afresh.site {
		return afresh
	}
	patternless := []*record{userCodeRecord, closingRecord, afterEffectRecord, unknownRecord}
	for _, r := range slices.Concat(builtIn(), patternless) {
		if isNoted(r) {
			return r
		}
	}
	return afresh
}

// notedSummary tells the records of one id apart. It stays as it is when a summary is reworded.
func (r *record) notedSummary() string {
	const maxSummaryBytes = 160
	return plaintext.Shorten(cmp.Or(r.StoredAs, r.Summary), maxSummaryBytes)
}
