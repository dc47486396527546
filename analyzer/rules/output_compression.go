package rules

import (
	"fmt"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var outputCompression = Rule{
	ID: "output-compression",
	Doc: "A large output is not compressed, or is text in files that the next job cannot split. " +
		"Other jobs read these files, so the finding is never more than info.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(10e9), Doc: "minimum size of the output"},
	},
	engines: mapReduceOnly,
	run:     checkOutputCompression,
}

const (
	compressOutputKey = "mapreduce.output.fileoutputformat.compress"
	outputCodecKey    = compressOutputKey + ".codec"
	splittableCodec   = "org.apache.hadoop.io.compress.BZip2Codec"
)

// output is what a job's last tasks wrote, a file each.
type output struct {
	writers   analyzer.Stage
	bytes     int64
	bytesEach float64
	text      bool // or else sequence files
	mustSplit bool // the files are text, and too large for the next job to read with one map each
}

func checkOutputCompression(in input) []advice {
	out, ok := in.plainOutput()
	if !ok || float64(out.bytes) < in.limit("bytes") {
		return nil
	}
	current := in.Job.Settings
	if current.Is(compressOutputKey, false) {
		return []advice{in.compressOutput(out)}
	}
	codec := current[outputCodecKey]
	unsplittable := codec != "" && codec != splittableCodec && !strings.Contains(codec, "Lzop")
	if !current.Is(compressOutputKey, true) || !out.mustSplit || !unsplittable {
		return nil
	}
	return []advice{{
		summary: "its output files cannot be split",
		action:  "Write a format that can be split, such as bzip2 text, ORC or Parquet",
		evidence: fmt.Sprintf("Each file is %s of compressed text, which the next job must read with one map.",
			bytes(out.bytesEach)),
		settings: settings{outputCodecKey: splittableCodec},
		onlyInfo: true,
	}}
}

// plainOutput describes output in text or sequence files. Hive's tables, ORC and Parquet have settings of their own.
func (in input) plainOutput() (output, bool) {
	const mostBlocks = 4
	writers := in.reducers()
	if writers.Total == 0 {
		writers = in.maps()
	}
	format := in.Job.Settings["mapreduce.job.outputformat.class"]
	textByDefault := format == "" && len(in.Job.Settings) > 0
	text := textByDefault || strings.HasSuffix(format, "TextOutputFormat")
	plain := text || strings.Contains(format, "SequenceFile")
	if writers.Total == 0 || !plain {
		return output{}, false
	}
	written, _ := in.Job.Counters.Distributed("BYTES_WRITTEN")
	each := float64(written) / float64(writers.Total)
	block := in.Job.Settings.Number("dfs.blocksize", 128*mib)
	return output{
		writers:   writers,
		bytes:     written,
		bytesEach: each,
		text:      text,
		mustSplit: text && each > mostBlocks*block,
	}, true
}

func (in input) compressOutput(out output) advice {
	const (
		writeMiBPerSecond = 60
		mostShare         = 0.15
	)
	bytesSaved := float64(out.bytes) / 2
	a := advice{
		summary:  "its output is not compressed",
		action:   "Compress the output, if everything that reads it can read compressed files",
		evidence: fmt.Sprintf("It wrote %s uncompressed.", units.Bytes(out.bytes)),
		settings: settings{compressOutputKey: "true", outputCodecKey: snappy},
		gain:     in.saving(out.writers, atRate(bytesSaved, writeMiBPerSecond), mostShare),
		onlyInfo: true,
	}
	if !out.text {
		a.settings[compressOutputKey+".type"] = "BLOCK"
	}
	if out.mustSplit {
		a.settings[outputCodecKey] = splittableCodec
		a.gain = gain{} // that codec saves space, not time
	}
	return a
}
