package pictures

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// The captions of the README's picture.
const (
	mapReduce = "MapReduce"
	spark     = "Spark"
	hive      = "Hive on Tez"
)

// The times at which the test cluster had started, for each recording. They are part of every id.
const (
	mapReduceCluster = "1798187115735"
	sparkCluster     = "1798265786293"
	hiveCluster      = "1798280455723"
)

// playRecordedJobs asks about jobs that ran on the test cluster, whose replies were recorded.
func playRecordedJobs(t *testing.T) album {
	const servers = "spark_history_server = \"http://shs\"\ntimeline_server = \"http://timeline\"\n"
	return play(t, servers, func(s *scene) {
		time.Sleep(time.Until(time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)))
		s.Break(recordedHadoop(s.t))
		s.Start()
		for _, job := range []struct{ caption, id, verdict string }{
			{mapReduce, "job_" + mapReduceCluster + "_0028", "one reducer"},
			{spark, "application_" + sparkCluster + "_0003", "succeeded"},
			{hive, "dag_" + hiveCluster + "_0003_3", "assert_true"},
			{"A skewed query", "dag_" + hiveCluster + "_0003_5", "Reducer 2"},
		} {
			short := s.Say(rig.Ana, rig.General, "diagnose "+job.id)
			s.keep(job.caption, short, job.verdict, "Indicators:", "!hdfs-ops")
			s.keep(job.caption+": Details", s.press(short, "Details"), job.verdict, "hdfs-ops")
		}
	})
}

// recordedHadoop answers for the recorded jobs. The generated cluster, which is empty, answers the rest.
func recordedHadoop(t *testing.T) rig.Fault {
	mapReduceReplies := replay.Parse(read(t, "../../internal/demo/recording.txt"))
	sparkReplies := replay.Parse(read(t, "../../internal/demo/spark.txt"))
	timeline := readTimeline(t, "../../../analyzer/files/testdata/tez/timeline")
	return func(req *http.Request) (*http.Response, error) {
		switch address := req.URL.String(); {
		case strings.Contains(address, mapReduceCluster):
			return mapReduceReplies.RoundTrip(req)
		case strings.Contains(address, sparkCluster):
			return sparkReplies.RoundTrip(req)
		case strings.Contains(address, hiveCluster) && req.URL.Host == "timeline":
			recorder := httptest.NewRecorder()
			timeline.ServeHTTP(recorder, req)
			return recorder.Result(), nil
		}
		return nil, nil
	}
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// entity is one of the timeline server's records.
type entity struct {
	Type    string              `json:"entitytype"`
	ID      string              `json:"entity"`
	Filters map[string][]string `json:"primaryfilters"`
	whole   json.RawMessage
}

// timelineServer serves saved entities by their id, or by a primary filter.
type timelineServer []entity

// readTimeline reads files of replies, each of which is an entity or a list of them.
func readTimeline(t *testing.T, folder string) timelineServer {
	paths, err := filepath.Glob(filepath.Join(folder, "*.json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	var server timelineServer
	for _, path := range paths {
		unpacked, err := gzip.NewReader(bytes.NewReader(read(t, path)))
		if err != nil {
			t.Fatal(err)
		}
		for replies := json.NewDecoder(unpacked); replies.More(); {
			entities, err := nextEntities(replies)
			if err != nil {
				t.Fatal(path, err)
			}
			server = append(server, entities...)
		}
	}
	return server
}

func nextEntities(replies *json.Decoder) ([]entity, error) {
	var reply json.RawMessage
	var list struct{ Entities []json.RawMessage }
	if err := errors.Join(replies.Decode(&reply), json.Unmarshal(reply, &list)); err != nil {
		return nil, err
	}
	if list.Entities == nil {
		list.Entities = append(list.Entities, reply)
	}
	entities := make([]entity, len(list.Entities))
	for i, whole := range list.Entities {
		entities[i].whole = whole
		if err := json.Unmarshal(whole, &entities[i]); err != nil {
			return nil, err
		}
	}
	return entities, nil
}

func (s timelineServer) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	entityType, id, wantsOne := strings.Cut(strings.TrimPrefix(req.URL.Path, "/ws/v1/timeline/"), "/")
	key, value, _ := strings.Cut(req.URL.Query().Get("primaryFilter"), ":")
	found := []json.RawMessage{}
	for _, e := range s {
		isAsked := e.ID == id || slices.Contains(e.Filters[key], value)
		if e.Type == entityType && isAsked {
			found = append(found, e.whole)
		}
	}
	switch {
	case !wantsOne:
		_ = json.NewEncoder(w).Encode(map[string]any{"entities": found})
	case len(found) > 0:
		_, _ = w.Write(found[0])
	default:
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"exception":"NotFoundException"}`)
	}
}
