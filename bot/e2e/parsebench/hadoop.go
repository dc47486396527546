package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/hjob-project/hjob/bot/e2e/cluster"
)

func newHadoopJVM(ctx context.Context, dir string) (*jvm, error) {
	root, err := cluster.Root()
	if err != nil {
		return nil, err
	}
	jars, err := cluster.FetchJars(ctx, root)
	if err != nil {
		return nil, err
	}
	// Without this, log4j complains that it has no settings.
	if err := os.WriteFile(filepath.Join(dir, "log4j.properties"), []byte("log4j.rootLogger=OFF\n"), 0o644); err != nil {
		return nil, err
	}
	return newJVM(ctx, dir, filepath.Join(jars, "*"), filepath.Join(root, "bot", "e2e", "parsebench", "java"))
}

// history is a generated file.
type history struct {
	path  string
	bytes int64
}

func (b *bench) generate(ctx context.Context, f format, name string, tasks int) (history, error) {
	path := filepath.Join(b.dir, name+".jhist")
	const generator = "org.apache.hadoop.mapreduce.jobhistory.GenerateHistory"
	if err := b.hadoop.command(ctx, "java", generator, f.hadoopName, strconv.Itoa(tasks), path).Run(); err != nil {
		return history{}, fmt.Errorf("generating a history file: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return history{}, err
	}
	defer file.Close() //nolint:errcheck // nothing is written here
	info, err := file.Stat()
	if err != nil {
		return history{}, err
	}
	// Or the kernel would be writing it out while it is timed.
	return history{path, info.Size()}, file.Sync()
}
