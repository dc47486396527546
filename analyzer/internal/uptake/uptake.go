// Package uptake tells whether a run's settings follow the advice that an earlier run was given.
//
// It compares amounts, whatever their units, and settings by their present names, whatever an old version or Oozie
// calls them. Advice counts as taken only if one of its settings has changed.
package uptake

import (
	"maps"
	"math"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/profile"
)

// Level is how closely a change of settings follows advice.
type Level int

// The levels.
const (
	NotTaken Level = iota
	HalfWay        // or further, but not to the advised value
	Exactly
)

// Of returns the uptake of the advised setting that was followed least. At least one must have changed.
func Of(advised, before, after analyzer.Settings) Level {
	least := Exactly
	changed := false
	advised = underPresentNames(advised)
	for key := range advised {
		_, setBefore := before[key]
		_, setAfter := after[key]
		if !setBefore && !setAfter {
			continue // not a setting that hjob keeps, or one that was left unset
		}
		changed = changed || after[key] != before[key]
		least = min(least, ofSetting(key, advised, before, after))
	}
	if !changed {
		return NotTaken
	}
	return least
}

func ofSetting(key string, advised, before, after analyzer.Settings) Level {
	from := Number(before, key)
	if _, set := before[key]; !set {
		from = Number(analyzer.Settings{key: sparkSettings[key].Default}, key)
	}
	to := Number(after, key)
	goal := Number(advised, key)
	if strings.EqualFold(after[key], advised[key]) || to == goal {
		return Exactly
	}
	// Sizes and counts change by factors, so half the way from 1 to 16 is 4.
	const halfWay = 0.5
	wayGone := math.Log(to/from) / math.Log(goal/from)
	if wayGone >= halfWay {
		return HalfWay
	}
	return NotTaken
}

// Number returns a setting's number in one unit, or the heap among its JVM options.
// For any other it returns NaN, with which every comparison is false.
func Number(settings analyzer.Settings, key string) float64 {
	if heap, ok := settings.Heap(key); ok {
		return float64(heap)
	}
	if amount, ok := sparkSettings[key].Amount(settings[key]); ok {
		return amount
	}
	return settings.Number(key, math.NaN())
}

// sparkSettings knows the units, defaults and former names. No other engine has those, or shares such a key.
var sparkSettings = profile.For(string(analyzer.Spark)).Kept

const reducesKey = "mapreduce.job.reduces"

// underPresentNames undoes the renaming of advice for an old version, since a job's settings are kept by new names.
func underPresentNames(advised analyzer.Settings) analyzer.Settings {
	renamed := maps.Clone(advised)
	// Oozie gives its launcher each setting without the prefix.
	for key, value := range advised {
		if plain, ok := strings.CutPrefix(key, profile.LauncherPrefix); ok {
			delete(renamed, key)
			renamed[plain] = value
		}
	}
	// A job has the number of reducers that Hive chose, and never the -1 that let it choose.
	if renamed[reducesKey] == "-1" {
		delete(renamed, reducesKey)
	}
	for key, setting := range sparkSettings {
		if value, ok := advised[setting.Former]; ok && setting.Former != "" {
			delete(renamed, setting.Former)
			renamed[key] = value
		}
	}
	return renamed
}
