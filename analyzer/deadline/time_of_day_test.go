package deadline

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	for text, want := range map[string]string{
		"07:00": "07:00", "7": "07:00", "7am": "07:00", "7 A.M.": "07:00", "7:30 pm": "19:30", "0730": "07:30",
		"730": "07:30", "7.30": "07:30", "7h30": "07:30", "07:00:00": "07:00", "12am": "00:00", "12pm": "12:00",
		"24:00": "00:00", "Noon": "12:00", "midnight": "00:00", "7 o'clock": "07:00",
		"": "", "24:01": "", "7:60": "", "0pm": "", "13am": "", "-7": "", "7:5": "", "07:00:30": "", "7 UTC": "",
	} {
		got, err := ParseTime(text)
		if (err != nil) != (want == "") || (err == nil && got.String() != want) {
			t.Errorf("%q is %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestEachDayHasOneDeadlineWhenTheClocksChange(t *testing.T) {
	for _, c := range []struct{ name, zone, by, after, want, then string }{
		{"skipped", "Europe/Berlin", "02:30", "2026-03-28T12:00:00Z", "2026-03-29T01:00:00Z", "2026-03-30T00:30:00Z"},
		{"repeated", "Europe/Berlin", "02:30", "2026-10-24T12:00:00Z", "2026-10-25T00:30:00Z", "2026-10-26T01:30:00Z"},
		{"in the west", "America/New_York", "01:30", "2026-10-31T12:00:00Z", "2026-11-01T05:30:00Z", "2026-11-02T06:30:00Z"},
		{"at midnight", "America/Santiago", "00:30", "2026-09-05T12:00:00Z", "2026-09-06T04:00:00Z", "2026-09-07T03:30:00Z"},
		{"a short night", "Europe/Berlin", "07:00", "2026-03-28T00:00:00Z", "2026-03-28T06:00:00Z", "2026-03-29T05:00:00Z"},
	} {
		by, zone := timeOfDay(t, c.by), zoneNamed(t, c.zone)
		after, _ := time.Parse(time.RFC3339, c.after)
		next := by.Next(after, zone)
		got, then := next.UTC().Format(time.RFC3339), by.Next(next, zone).UTC().Format(time.RFC3339)
		if got != c.want || then != c.then {
			t.Errorf("%s: %s and then %s, want %s and %s", c.name, got, then, c.want, c.then)
		}
	}
}
