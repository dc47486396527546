package yarn

import (
	"slices"
	"sync"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/logreply"
)

// What has been read of sessions' history files is kept for a while, since reading one is costly.

// historyKey tells one reading of a history from another. The file's name has the session's id, and it only grows.
type historyKey struct {
	file      logreply.File
	readBytes int64
}

type simpleHistory struct {
	key  historyKey
	mu   sync.Mutex
	dags *tezlog.History
}

func (h *simpleHistory) isCut() bool { return h.key.readBytes < h.key.file.Bytes }

// log is nil for a DAG whose start was not read: its name and half of its tasks would be missing.
func (h *simpleHistory) log(id analyzer.JobID) *tezlog.Log {
	h.mu.Lock()
	defer h.mu.Unlock()
	log := h.dags.Log(id)
	if log == nil || log.Job.Submit.IsZero() {
		return nil
	}
	return log
}

func (h *simpleHistory) logs(session analyzer.JobID) []*tezlog.Log {
	var logs []*tezlog.Log
	for _, id := range h.dags.IDs() {
		// A session writes the file itself, and must not get to speak for another.
		if log := h.log(id); log != nil && id.Session() == session {
			logs = append(logs, log)
		}
	}
	return logs
}

// historyCache has the last few histories that were read, since a session's queries are mostly wanted together.
type historyCache struct {
	mu     sync.Mutex
	recent []*simpleHistory
}

// get returns a reading that holds at least as much as the one wanted, or nil.
func (c *historyCache) get(wanted historyKey) *simpleHistory {
	c.mu.Lock()
	defer c.mu.Unlock()
	covers := func(h *simpleHistory) bool { return h.key.file == wanted.file && h.key.readBytes >= wanted.readBytes }
	if place := slices.IndexFunc(c.recent, covers); place >= 0 {
		return c.recent[place]
	}
	return nil
}

func (c *historyCache) put(history *simpleHistory) {
	const mostHistories = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent = slices.DeleteFunc(c.recent, func(h *simpleHistory) bool { return h.key.file.Name == history.key.file.Name })
	c.recent = append(c.recent, history)
	c.recent = slices.Delete(c.recent, 0, max(len(c.recent)-mostHistories, 0))
}
