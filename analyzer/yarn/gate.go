package yarn

import (
	"context"
	"slices"
	"sync"
)

// gate is a semaphore at which people go before the watcher.
type gate struct {
	mu      sync.Mutex
	free    int
	waiting [lineCount][]chan struct{}
}

// The lines at a gate, in the order in which they are served.
const (
	peoplesLine = iota
	backgroundLine
	lineCount
)

func (g *gate) enter(ctx context.Context, background bool) error {
	g.mu.Lock()
	if g.free > 0 {
		g.free--
		g.mu.Unlock()
		return nil
	}
	line := &g.waiting[peoplesLine]
	if background {
		line = &g.waiting[backgroundLine]
	}
	turn := make(chan struct{})
	*line = append(*line, turn)
	g.mu.Unlock()

	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	place := slices.Index(*line, turn)
	if place >= 0 {
		*line = slices.Delete(*line, place, place+1)
	}
	g.mu.Unlock()
	if place < 0 {
		g.leave() // its turn came as it gave up
	}
	return ctx.Err()
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, line := range g.waiting {
		if len(line) > 0 {
			close(line[0])
			g.waiting[i] = line[1:]
			return
		}
	}
	g.free++
}
