package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// scale reads a large file and one of a tenth its size, each time in a new process.
func (b *bench) scale(ctx context.Context, f format, tasks int) error {
	tasks += 10 - tasks%10
	var peak int64
	var files [2]history
	var times [2][]time.Duration
	counts := [2]int{tasks / 10, tasks}
	for i, name := range []string{"tenth", "large"} {
		var err error
		if files[i], err = b.generate(ctx, f, name, counts[i]); err != nil {
			return err
		}
	}
	for range rounds {
		for i, file := range files {
			r, resident, err := readInChild(ctx, file.path)
			if err != nil {
				return err
			}
			if r.tasks != int64(counts[i]) {
				return fmt.Errorf("hjob read %d of %d tasks", r.tasks, counts[i])
			}
			times[i] = append(times[i], r.took)
			peak = max(peak, resident)
		}
	}
	tenth := slices.Min(times[0])
	large := slices.Min(times[1])
	scaling := float64(large) / float64(tenth)
	memory := fmt.Sprintf("%s tasks, %s: %s resident at the peak",
		units.Count(tasks), units.Bytes(files[1].bytes), units.Bytes(peak))
	b.report(peak < maxResident, memory, "under "+units.Bytes(maxResident))
	b.report(scaling <= maxScaling,
		fmt.Sprintf("ten times the input: %s to %s, %s", milliseconds(tenth), milliseconds(large), units.Times(scaling)),
		"at most "+units.Times(maxScaling))
	return nil
}

func readInChild(ctx context.Context, path string) (r reading, resident int64, err error) {
	cmd, err := childCommand(ctx, path)
	if err != nil {
		return r, 0, err
	}
	out, err := cmd.Output()
	if err != nil {
		return r, 0, err
	}
	r, err = parseReading(string(out))
	return r, peakResident(cmd), err
}

func childCommand(ctx context.Context, path string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, self, "-read", path)
	cmd.Stderr = os.Stderr
	return cmd, nil
}

// peakResident is in bytes, for a command that has ended.
func peakResident(cmd *exec.Cmd) int64 {
	resident := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	// macOS counts bytes, and the others KiB.
	if runtime.GOOS == "darwin" {
		return resident
	}
	return resident << 10
}
