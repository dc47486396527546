package yarn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/logreply"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/tezrest"
)

// By default Tez writes its history into a file among its master's logs. This file reads that.

const (
	// So much of the end of that file is read unasked, which is some 4,000 tasks. A person gets eight times as much.
	recordedHistoryBytes = 30 << 20
	foundHistoryBytes    = 240 << 20
	// recentHistoryBytes is tried first, since a busy session is asked for one small query after another.
	recentHistoryBytes = 2 << 20
	// headBytes is enough of a file's start for the session's settings, or for the names of a DAG's vertices.
	headBytes = 512 << 10
)

var (
	historyFile = regexp.MustCompile(`^history\.txt\.appattempt_[\d_]+$`)

	errNoHistoryFile = &serverError{
		kind: errNotConfigured,
		message: "its application master's logs hold no history, so Tez must be writing it elsewhere " +
			"(tez.history.logging.service.class).",
	}
)

func isHistoryFile(file logreply.File) bool { return historyFile.MatchString(file.Name) }

// masterLogs is the list of the logs of a session's last master, and where they are.
type masterLogs struct {
	reading *logReading
	server  *server
	folder  string
	files   []logreply.File
}

// masterLogs lists them, once in an errand. It needs the REST APIs for logs: the older pages cannot be streamed.
func (e *errand) masterLogs(ctx context.Context, id analyzer.JobID) (*masterLogs, error) {
	if !e.settings.ReadLogs {
		return nil, failure(errNotConfigured, "read_logs is off for %s.", e.Name())
	}
	if e.tez.logs != nil {
		return e.tez.logs, nil
	}
	session, err := e.session(ctx, id)
	if err != nil {
		return nil, err
	}
	master := e.places.lastMaster
	if !master.belongsTo(id) {
		return nil, errNoContainer
	}
	logs := &masterLogs{reading: &logReading{errand: e, job: session, closed: map[string]error{}}}
	if e.places.aggregation != aggregated {
		logs.folder = "/containers/" + master.id + "/logs/"
		if logs.server, err = logs.reading.nodeServer(ctx, master, "/ws/v1/node"); err == nil {
			err = logs.list(ctx, master)
		}
	}
	mayBeAggregated := session.State.Ended() && e.places.aggregation != neverAggregated
	if len(logs.files) == 0 && (mayBeAggregated || err == nil) {
		logs.server = e.history
		logs.folder = "/containerlogs/" + master.id + "/"
		err = logs.list(ctx, master)
	}
	if err != nil {
		return nil, err
	}
	e.tez.logs = logs
	return logs, nil
}

func (l *masterLogs) list(ctx context.Context, master container) error {
	body, err := l.reading.ask(ctx, l.server, "/containers/"+master.id+"/logs", acceptJSON)
	if err != nil {
		return err
	}
	l.files, _ = logreply.ListedInJSON(body)
	if len(l.files) == 0 {
		return l.server.lacksLog()
	}
	return nil
}

// latestDAG goes by the log that the master starts for each. It is 0 if there is none.
func (l *masterLogs) latestDAG() int {
	latest := 0
	for _, file := range l.files {
		if id, ok := analyzer.ParseID(file.Name); ok && id.Session() == l.reading.job.ID {
			latest = max(latest, id.DAG)
		}
	}
	return latest
}

func (l *masterLogs) head(ctx context.Context, name string) ([]byte, error) {
	return l.reading.ask(ctx, l.server, fmt.Sprintf("%s%s?size=%d", l.folder, name, headBytes), acceptText)
}

// nameStages is for a job whose history is not to be had. Without the log, its vertices go by their numbers.
func (l *masterLogs) nameStages(ctx context.Context, job *analyzer.Job) {
	if head, err := l.head(ctx, "syslog_"+job.ID.String()); err == nil {
		tezrest.NameFromLog(job, string(head))
	}
}

// history returns the DAGs in at most so many bytes from the end of the simple history.
func (l *masterLogs) history(ctx context.Context, mostBytes int64) (*simpleHistory, error) {
	place := slices.IndexFunc(l.files, isHistoryFile)
	if place < 0 {
		return nil, errNoHistoryFile
	}
	file := l.files[place]
	e := l.reading.errand
	key := historyKey{file: file, readBytes: min(file.Bytes, mostBytes)}
	if known := e.histories.get(key); known != nil {
		return known, nil
	}

	read := &simpleHistory{key: key, dags: tezlog.New()}
	add := func(body io.Reader) error {
		err := read.dags.AddSimple(body)
		if errors.Is(err, tezlog.ErrNoRecords) {
			return nil // Tez has yet to write its first buffer
		}
		return err
	}
	if read.isCut() {
		head, err := l.head(ctx, file.Name)
		if err != nil {
			return nil, err
		}
		settings, _, _ := bytes.Cut(head, []byte("\x01"))
		_ = add(bytes.NewReader(settings)) // without them, there is only less advice
	}
	err := e.stream(ctx, l.server, fmt.Sprintf("%s%s?size=-%d", l.folder, file.Name, mostBytes), add)
	if err != nil {
		return nil, err
	}
	e.histories.put(read)
	return read, nil
}
