package pictures

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var (
	docs   = flag.String("docs", "", "remake the manual's pictures in this folder")
	sheets = flag.String("sheets", "", "write sheets of every kind of message to this folder")
)

// TestPictures plays the manual's scenes in every run, so that they keep working. Only the flags need Chromium.
func TestPictures(t *testing.T) {
	recorded := playRecordedJobs(t)
	night := playANight(t)
	if *docs != "" {
		const sharp = 2
		engines := recorded.pick(t, mapReduce, spark, hive)
		for i := range engines {
			engines[i].IsShort = true // it must fit in the README's first screen
		}
		save(t, filepath.Join(*docs, "engines.png"), engines, sharp)
		for name, screens := range map[string][]Screen{
			"diagnosis.png": night.pick(t, failure),
			"alert.png":     night.pick(t, stall),
			"history.png":   night.pick(t, history),
		} {
			screens[0].Caption = ""
			save(t, filepath.Join(*docs, name), screens, sharp)
		}
	}
	if *sheets != "" {
		albums := goldenAlbums(t)
		albums["recorded"] = recorded
		albums["night"] = night
		albums["weeks"] = playWeeks(t)
		albums["troubles"] = slices.Concat(playHungEngines(t), playASharedError(t), playAWeekOfFailures(t))
		for name, screens := range albums {
			saveSheets(t, name, screens)
		}
	}
}

// album is the messages of one scene.
type album []Screen

func (a album) pick(t *testing.T, captions ...string) []Screen {
	t.Helper()
	var picked []Screen
	for _, caption := range captions {
		i := slices.IndexFunc(a, func(screen Screen) bool { return screen.Caption == caption })
		if i < 0 {
			t.Fatalf("no screen shows %q", caption)
		}
		picked = append(picked, a[i])
	}
	return picked
}

// goldenAlbums returns the Slack messages of each golden file, without their charts, and each text only once.
func goldenAlbums(t *testing.T) map[string]album {
	paths, err := filepath.Glob("../golden/testdata/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	albums := map[string]album{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		seen := map[string]bool{}
		for _, file := range archive.Files {
			visible, _, _ := strings.Cut(string(file.Data), "\ntext: ")
			_, blocks, isMessage := strings.Cut(string(file.Data), "\nblock: ")
			if isMessage && !seen[visible] {
				list := "[" + strings.ReplaceAll(blocks, "\nblock: ", ",") + "]"
				albums[name] = append(albums[name], Screen{Caption: file.Name, Blocks: json.RawMessage(list)})
			}
			seen[visible] = true
		}
	}
	return albums
}

func saveSheets(t *testing.T, name string, screens album) {
	const screensOnASheet = 5
	for i, sheet := range slices.Collect(slices.Chunk(screens, screensOnASheet)) {
		save(t, filepath.Join(*sheets, fmt.Sprintf("%s-%d.png", name, i+1)), sheet, 1)
	}
}

func save(t *testing.T, path string, screens []Screen, scale int) {
	t.Helper()
	png, err := Photograph(t.Context(), screens, scale)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, png, 0o644); err != nil {
		t.Fatal(err)
	}
}
