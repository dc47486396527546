// Command parsebench times hjob's readers of history files and of event logs beside Hadoop's own parser and
// Spark's own replay, and measures their memory on input of 1 GB and 5 GB. It fails when a target is missed.
// It needs Maven, pip, JDK 17 and 2 GB of temporary space.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	timedTasks = 13_800
	rounds     = 5
	warmUps    = 5

	largeBytes = 1_000_000_000
	// The limit is 150 MB for the whole of hjob, which takes up to 25 MB before it reads anything.
	maxResident = 125_000_000
	maxScaling  = 12
)

// format is one of the two encodings of a history file.
type format struct {
	name, hadoopName string
	speedUp          float64 // the target
}

var formats = []format{{"JSON", "JSON", 5}, {"binary", "BINARY", 3}}

func main() {
	child := flag.String("read", "", "read this one `file` and print the figures, as the child process does")
	only := flag.String("only", "", "run one `part`: history, spark-speed or spark-memory")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *child != "" {
		err = readAndPrint(*child)
	} else {
		err = run(ctx, *only)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "parsebench:", err)
		os.Exit(1)
	}
}

// bench is one run of all the measurements.
type bench struct {
	dir    string
	hadoop *jvm
	missed bool
}

func run(ctx context.Context, only string) error {
	dir, err := os.MkdirTemp("", "parsebench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary
	b := &bench{dir: dir}
	// On Linux a child's peak memory starts from its parent's, so this process must still be small for the first two.
	parts := []struct {
		name    string
		measure func(context.Context) error
	}{
		{name: "spark-memory", measure: b.measureSparkMemory},
		{name: "history", measure: b.measureHistoryFiles},
		{name: "spark-speed", measure: b.compareWithSpark},
	}
	fmt.Printf("The files are generated: the events and counters of real tasks, with made-up values.\n"+
		"%s/%s, %d cores, %s.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	ran := false
	for _, part := range parts {
		if only != "" && only != part.name {
			continue
		}
		ran = true
		if err := part.measure(ctx); err != nil {
			return err
		}
	}
	switch {
	case !ran:
		return fmt.Errorf("there is no part %q", only)
	case b.missed:
		return errors.New("a target was missed")
	}
	return nil
}

func (b *bench) measureHistoryFiles(ctx context.Context) (err error) {
	b.hadoop, err = newHadoopJVM(ctx, b.dir)
	if err != nil {
		return err
	}
	for _, f := range formats {
		size, err := b.compare(ctx, f)
		if err != nil {
			return err
		}
		// A little over, since the header does not grow with the tasks.
		if err := b.scale(ctx, f, int(largeBytes*timedTasks/size)+100); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) report(met bool, figures, target string) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
		b.missed = true
	}
	fmt.Printf("  %-62s %s: %s\n", figures, target, verdict)
}

func milliseconds(d time.Duration) string { return units.Count(d.Milliseconds()) + " ms" }
