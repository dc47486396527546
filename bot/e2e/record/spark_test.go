package main

import (
	"slices"
	"testing"

	"github.com/hjob-project/hjob/bot/e2e/cluster"
)

func TestTheClusterHasTheSparkJobThatIsRecorded(t *testing.T) {
	if presets := cluster.SparkPresets(); !slices.Contains(presets, sparkPreset) {
		t.Errorf("%q is not among %q", sparkPreset, presets)
	}
}
