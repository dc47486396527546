// Command record runs a few jobs on the test cluster, and saves Hadoop's replies about them for hjob demo.
//
// Its first argument is mapreduce or spark. Any others are the ids of finished jobs, to record in place of new ones.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/cluster"
)

const comment = `Replies of a real one-node Apache Hadoop about its own test jobs, saved by "make record".
Settings are cut to those under mapreduce. and yarn.scheduler. that hold no path.`

// jobs each have a preset of Misbehave, and then settings.
var jobs = [][]string{
	{
		"healthy",
		"mapreduce.job.name=daily_orders",
		"misbehave.maps=4",
		"misbehave.rows=600000",
		"misbehave.keys=2000000",
		"misbehave.reduce.micros=100",
		"mapreduce.job.reduce.slowstart.completedmaps=1",
	},
	{
		"healthy",
		"mapreduce.job.name=load_customers",
		"misbehave.native.mb=600",
		"misbehave.silent.seconds=20",
		"mapreduce.map.java.opts=-Xmx400m -XX:MaxDirectMemorySize=1g",
	},
	{"skew", "mapreduce.job.name=join_clicks", "misbehave.maps=2", "misbehave.reduce.micros=1200"},
	{"healthy", "mapreduce.job.name=count_visits", "misbehave.maps=2"},
}

// engine says how one engine's recording is made.
type engine struct {
	file    string
	comment string
	run     func(context.Context, *cluster.Cluster) (ids []string, err error)
}

var engines = map[string]engine{
	"mapreduce": {file: "recording.txt", comment: comment, run: runMapReduceJobs},
	"spark":     {file: "spark.txt", comment: sparkComment, run: runSparkJob},
}

func main() {
	if len(os.Args) < 2 || engines[os.Args[1]].file == "" {
		log.Fatal("usage: record mapreduce|spark [ID...]")
	}
	if err := record(context.Background(), engines[os.Args[1]], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func runMapReduceJobs(ctx context.Context, hadoop *cluster.Cluster) ([]string, error) {
	var ids []string
	for _, args := range jobs {
		job, err := cluster.Submit(hadoop.Misbehave(ctx, args[0], args[1:]...))
		if err != nil {
			return nil, err
		}
		job.Wait()
		ids = append(ids, job.ID)
	}
	return ids, nil
}

func record(ctx context.Context, engine engine, ids []string) error {
	root, err := cluster.Root()
	if err != nil {
		return err
	}
	hadoop, err := cluster.Attach(root)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		if ids, err = engine.run(ctx, hadoop); err != nil {
			return err
		}
	}
	recording := &replay.Recording{Source: http.DefaultTransport}
	settings := yarn.DefaultSettings()
	settings.Name = "test"
	settings.ResourceManagers = []string{hadoop.ResourceManager()}
	settings.HistoryServer = hadoop.HistoryServer()
	settings.SparkHistoryServer = hadoop.SparkHistoryServer()
	client, err := yarn.New(settings, yarn.Options{Transport: recording})
	if err != nil {
		return err
	}
	for _, id := range analyzer.FindIDs(strings.Join(ids, " ")) {
		if _, err := (yarn.Clusters{client}).Find(ctx, id); err != nil {
			return err
		}
	}
	if _, _, err := client.Queues(ctx); err != nil {
		return err
	}
	path := filepath.Join(root, "bot/internal/demo", engine.file)
	return os.WriteFile(path, recording.Bytes(engine.comment, trim), 0o644)
}

// YARN quotes a killed container's command lines, which name this machine's folders.
var machinePath = regexp.MustCompile(`([ =:">])/(?:[\w.@+-]+/)+([\w.@+-]+)`)

func trim(path string, body []byte) []byte {
	if strings.HasSuffix(path, "/logs") {
		body = trimEventLog(body)
	}
	if !strings.HasSuffix(path, "/conf") {
		return machinePath.ReplaceAll(body, []byte("$1.../$2"))
	}
	var reply struct {
		Conf struct {
			Property []map[string]any `json:"property"`
		} `json:"conf"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		log.Fatal(err)
	}
	kept := reply.Conf.Property[:0]
	for _, property := range reply.Conf.Property {
		name := fmt.Sprint(property["name"])
		isRead := strings.HasPrefix(name, "mapreduce.") || strings.HasPrefix(name, "yarn.scheduler.")
		namesMachine := strings.Contains(fmt.Sprint(property["value"]), "/") || strings.Contains(name, "submithost")
		if isRead && !namesMachine {
			delete(property, "source")
			kept = append(kept, property)
		}
	}
	reply.Conf.Property = kept
	body, _ = json.Marshal(reply)
	return body
}
