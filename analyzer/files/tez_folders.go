package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// tezKind is what a file holds of Tez's history.
type tezKind int

const (
	notTez tezKind = iota
	simpleHistory
	timelineReply
	protoDAG
	protoCompanion // it is read only with a DAG's file
)

func tezKindOf(path string) tezKind {
	// Looking into a pipe would take its first bytes away.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || filepath.Ext(path) == ".jhist" {
		return notTez
	}
	s, err := openSource(path, nil)
	if err != nil {
		return notTez
	}
	defer s.close()
	if s.format.tez != protoDAG {
		return s.format.tez
	}
	// A DAG's file that is empty or damaged from its start is kept, so that the user is told why it gave no job.
	part, _ := tezlog.PartOf(s)
	isUnreadableDAG := part == tezlog.OtherPart && strings.HasPrefix(info.Name(), "dag_")
	if part == tezlog.DAGPart || isUnreadableDAG {
		return protoDAG
	}
	return protoCompanion
}

// tezGroup is files of one kind, in one folder, that are read together.
type tezGroup struct {
	kind  tezKind
	files []found
}

// withTezFilesJoined makes one input of a folder's timeline replies, and one of each batch of its DAGs' files,
// so that Hive's queries are read once for all of those.
func withTezFilesJoined(all []found) []found {
	const (
		batchFiles = 200
		batchBytes = 32 << 20
	)
	type key struct {
		kind   tezKind
		folder string
	}
	var inputs []found
	open := map[key]int{} // the index in inputs of the group that has room
	for _, f := range all {
		kind := notTez
		if f.err == nil {
			kind = tezKindOf(f.path)
		}
		if kind == notTez || kind == simpleHistory {
			inputs = append(inputs, f)
		}
		if kind != timelineReply && kind != protoDAG {
			continue
		}
		k := key{kind: kind, folder: filepath.Dir(f.path)}
		if _, isOpen := open[k]; !isOpen {
			open[k] = len(inputs)
			inputs = append(inputs, found{path: k.folder, tez: &tezGroup{kind: kind}})
		}
		input := &inputs[open[k]]
		input.tez.files = append(input.tez.files, f)
		input.size += f.size
		isFull := len(input.tez.files) == batchFiles || input.size >= batchBytes
		if kind == protoDAG && isFull {
			delete(open, k)
		}
	}
	return inputs
}

// read returns an item for each DAG, finished or not, and for each file that cannot be read.
func (g *tezGroup) read(watch watcher) []Item {
	folder := filepath.Dir(g.files[0].path)
	if g.kind == timelineReply {
		history := tezlog.New()
		items := addReplies(history, g.files, watch)
		jobs, err := allQueries(history, errNoDAGInReply)
		if err != nil && len(items) == 0 {
			return []Item{{Path: folder, Err: err}}
		}
		return append(items, itemsOf(folder, jobs)...)
	}

	var items []Item
	var paths []string
	var histories []*tezlog.History
	for _, f := range g.files {
		history := tezlog.New()
		err := withSource(f.path, watch, history.AddProto)
		if err == nil && len(history.IDs()) == 0 {
			err = errEmptyDAGFile
		}
		if err != nil {
			items = append(items, Item{Path: f.path, Err: err})
			continue
		}
		paths = append(paths, f.path)
		histories = append(histories, history)
	}
	for i, jobs := range completeProtoHistories(folder, histories...) {
		items = append(items, itemsOf(paths[i], jobs)...)
	}
	return items
}

var errEmptyDAGFile = errors.New("this file has no event yet; copy it again once its query has finished")

func itemsOf(path string, jobs []*analyzer.Job) []Item {
	items := make([]Item, len(jobs))
	for i, job := range jobs {
		items[i] = Item{Job: job, Path: path}
	}
	return items
}

const mostInTezFolder = 1_000

var errLargeTezFolder = fmt.Errorf("this folder has over %d files of Tez's history; "+
	"name one DAG's file in it, or read them all with hjob import", mostInTezFolder)

// tezFilesIn lists the files of Tez's history under a folder. It soon gives up on a folder of other things.
func tezFilesIn(root string) ([]found, error) {
	const mostOthers = 100
	var files []found
	others := 0
	err := walkFolder(context.Background(), root, func(f found) error {
		if f.err != nil || tezKindOf(f.path) == notTez {
			others++
		} else {
			files = append(files, f)
		}
		switch {
		case len(files) > mostInTezFolder:
			return errLargeTezFolder
		case others > mostOthers && len(files) == 0:
			return fs.SkipAll
		}
		return nil
	})
	return files, err
}

// readTezFiles returns each DAG once, in order. It fails only if no file can be read.
func readTezFiles(files []found) ([]*analyzer.Job, error) {
	var items []Item
	for _, input := range withTezFilesJoined(files) {
		if input.tez != nil {
			items = append(items, input.tez.read(nil)...)
			continue
		}
		jobs, err := readFile(input.path)
		if err != nil {
			items = append(items, Item{Path: input.path, Err: err})
		}
		items = append(items, itemsOf(input.path, jobs)...)
	}

	var jobs []*analyzer.Job
	var unread []Item
	for _, item := range items {
		if item.Err != nil {
			unread = append(unread, item)
		} else {
			jobs = append(jobs, item.Job)
		}
	}
	switch {
	case len(jobs) == 0 && len(unread) > 0:
		return nil, fmt.Errorf("%s: %w", plaintext.OneLine(filepath.Base(unread[0].Path)), unread[0].Err)
	case len(jobs) == 0:
		return nil, errNoDAGInFolder
	}
	noteUnread(jobs, unread)
	return oncePerDAG(jobs), nil
}

var errNoDAGInFolder = errors.New("this folder has no DAG's file; name the folder that holds dag_data")

// oncePerDAG prefers the copy that has an end, as that of a master's second attempt does.
func oncePerDAG(jobs []*analyzer.Job) []*analyzer.Job {
	slices.SortStableFunc(jobs, func(a, b *analyzer.Job) int {
		return cmp.Or(a.ID.Compare(b.ID), b.Finish.Compare(a.Finish))
	})
	return slices.CompactFunc(jobs, func(a, b *analyzer.Job) bool { return a.ID == b.ID })
}
