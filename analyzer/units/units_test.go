package units

import (
	"testing"
	"time"
)

func TestFiguresReadAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Bytes(999), "999 B"},
		{Bytes(999_999), "1 MB"},
		{Bytes(4_682_905_380), "4.7 GB"},
		{Memory(1536 << 20), "1.5 GiB"},
		{Memory(512 << 20), "512 MiB"},
		{Count(-123456), "-123,456"},
		{Count(9300), "9,300"},
		{Plural(1, "map"), "1 map"},
		{Plural(0, "map"), "0 maps"},
		{Duration(0), "0s"},
		{Duration(120 * time.Millisecond), "120ms"},
		{Duration(470713 * time.Millisecond), "7m 51s"},
		{Duration(59900 * time.Millisecond), "1m"},
		{Duration(time.Hour - time.Millisecond), "1h"},
		{Duration(-90 * time.Second), "-1m 30s"},
		{Duration(75 * time.Hour), "3d 3h"},
		{About(250 * time.Second), "about 4 minutes"},
		{About(150 * time.Minute), "about 2.5 hours"},
		{Bounds(4*time.Minute, 170*time.Second, 5*time.Minute), "3 to 5"},
		{Bounds(80*time.Second, -time.Second, 2*time.Minute), "up to 120"},
		{Bounds(2*time.Hour, 90*time.Minute, 3*time.Hour), "1.5 to 3"},
		{Bounds(4*time.Minute, 0, 0), ""},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestSpans(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"15m": 15 * time.Minute, "2d": 48 * time.Hour, "1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour,
		"1H 30M": 90 * time.Minute, "250ms": 250 * time.Millisecond,
		"4w": 28 * Day, "2 Weeks": 14 * Day, "1w2d": 9 * Day, "2min": 2 * time.Minute, "45 secs": 45 * time.Second,
		"1 hour 30 minutes": 90 * time.Minute, "1.5 hrs": 90 * time.Minute, "an hour": time.Hour, "a week": 7 * Day,
	} {
		got, err := ParseSpan(text)
		if again, _ := ParseSpan(Span(got).String()); err != nil || got != want || again != want {
			t.Errorf("%q: got %v then %v, %v", text, got, again, err)
		}
	}
	refused := []string{
		"", "15", "0s", "-5m", "soon", "1d-30h", "999999999d", "weeks", "-2w", "0 days", "2 months", "1.2.3d", "a while",
	}
	for _, text := range refused {
		if got, err := ParseSpan(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"200KiB": 204800, "10GB": 1e10, "1.5 gib": 3 << 29, "123457": 123457} {
		got, err := ParseSize(text)
		if again, _ := ParseSize(Size(got).String()); err != nil || got != want || again != want {
			t.Errorf("%q: got %v then %v, %v", text, got, again, err)
		}
	}
	for _, text := range []string{"", "0", "-1GB", "10 G", "1,5GB", "99999999TB"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
