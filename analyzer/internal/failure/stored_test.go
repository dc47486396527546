package failure

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// The file has each id and summary that a store may hold. Add to it, and never change a line.
func TestEachStoredCauseIsStillFound(t *testing.T) {
	stored, err := os.ReadFile("testdata/stored_causes.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(stored)) {
		id, summary, _ := strings.Cut(strings.TrimSpace(line), "\t")
		asWritten := (&record{Summary: summary}).notedSummary()
		found := Catalogue{}.noted(map[string]string{causeLabel: id, summaryLabel: asWritten}, source{})
		if found.ID != id || found.notedSummary() != asWritten {
			t.Errorf("%s (%s) is now read as %v; give a reworded record its old summary as stored_as", id, summary, found)
		}
	}
}

func TestEachCauseWithATraitIsInTheCatalogue(t *testing.T) {
	for _, id := range slices.AppendSeq(slices.Clone(ownCauses), maps.Keys(nextSteps)) {
		if !slices.ContainsFunc(builtIn(), func(r *record) bool { return r.ID == id }) {
			t.Errorf("there is no cause %q", id)
		}
	}
}
