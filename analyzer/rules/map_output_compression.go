package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/units"
)

var mapOutputCompression = Rule{
	ID: "map-output-compression",
	Doc: "A large shuffle is not compressed, or uses a slow codec. " +
		"Only the job itself reads map output, so a fast codec is safe.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(256e6), Doc: "minimum size of the map output"},
	},
	engines: mapReduceOnly,
	run:     checkMapOutputCompression,
}

var slowCodecs = []string{"DefaultCodec", "GzipCodec", "BZip2Codec"}

func checkMapOutputCompression(in input) []advice {
	const compressKey = "mapreduce.map.output.compress"
	const codecKey = "mapreduce.map.output.compress.codec"
	const (
		transferMiBPerSecond  = 100
		slowCodecMiBPerSecond = 50
		bestCompression       = 5
	)
	// How much it saves depends on the data and the network, so it never alone makes a fifth of a run.
	const mostShare = 0.15

	raw, _ := in.counter("MAP_OUTPUT_BYTES")
	written, hasWritten := in.counter("MAP_OUTPUT_MATERIALIZED_BYTES")
	if !hasWritten || in.Job.Reduces.Total == 0 {
		return nil
	}
	current := in.Job.Settings
	_, set := current[compressKey]
	uncompressed := current.Is(compressKey, false) || (!set && written >= raw)
	codecClass := current[codecKey]
	codec := codecClass[strings.LastIndexByte(codecClass, '.')+1:]
	slowlyCompressed := current.Is(compressKey, true) && slices.Contains(slowCodecs, codec)

	a := advice{
		action:   "Compress map output with Snappy",
		settings: settings{compressKey: "true", codecKey: snappy},
	}
	switch {
	case uncompressed && written >= in.limit("bytes"):
		a.summary = "its shuffle is not compressed"
		a.evidence = fmt.Sprintf("Maps sent %s to the reducers uncompressed.", bytes(written))
		// Compressed, about half as many bytes cross the disk and the network.
		a.gain = in.saving(in.reducers(), atRate(written/2, transferMiBPerSecond), mostShare)
	case slowlyCompressed && raw >= in.limit("bytes"):
		a.summary = "its shuffle uses a slow codec"
		a.evidence = fmt.Sprintf("Maps compressed %s with %s, which is several times slower.", bytes(raw), codec)
		// A combiner may have removed most of the raw output before the codec saw it.
		compressed := min(raw, bestCompression*written)
		a.gain = in.saving(in.maps(), atRate(compressed, slowCodecMiBPerSecond), mostShare)
	default:
		return nil
	}
	return []advice{a}
}
