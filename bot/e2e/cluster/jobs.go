package cluster

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync"
)

// Job is a submitted job, and the Hadoop client that follows it.
type Job struct {
	ID      string
	done    chan struct{}
	console console
}

// console holds what a client has printed, and can be read while the client writes.
type console struct {
	mu   sync.Mutex
	text strings.Builder
}

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.Write(p)
}

func (c *console) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String()
}

var submitted = regexp.MustCompile(`(?:Running job:|Application report for) ((?:job|application)_\d+_\d+)`)

// Misbehave returns the command that runs one of the presets in
// java/Misbehave.java, with settings given as key=value.
func (c *Cluster) Misbehave(ctx context.Context, preset string, settings ...string) *exec.Cmd {
	args := []string{"hjob.cluster.Misbehave"}
	for _, setting := range settings {
		args = append(args, "-D", setting)
	}
	return c.Java(ctx, append(args, preset)...)
}

// Submit starts a Hadoop or Spark client, and returns once the cluster has accepted its job.
func Submit(client *exec.Cmd) (*Job, error) {
	output, err := client.StderrPipe()
	if err != nil {
		return nil, err
	}
	client.Stdout = client.Stderr
	if err := client.Start(); err != nil {
		return nil, err
	}
	job := &Job{done: make(chan struct{})}
	lines := bufio.NewReader(output)
	for job.ID == "" {
		line, err := lines.ReadString('\n')
		_, _ = io.WriteString(&job.console, line)
		if match := submitted.FindStringSubmatch(line); match != nil {
			job.ID = match[1]
		} else if err != nil {
			exit := cmp.Or(client.Wait(), errors.New("status 0"))
			return nil, fmt.Errorf("the client submitted no job (%w):\n%s", exit, job.console.String())
		}
	}
	go func() {
		defer close(job.done)
		_, _ = lines.WriteTo(&job.console)
		_ = client.Wait() // a failed job is a result too
	}()
	return job, nil
}

// Ended reports whether the client has seen the job end.
func (j *Job) Ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Printed reports whether the client has printed a text so far.
func (j *Job) Printed(text string) bool { return strings.Contains(j.console.String(), text) }

// Wait returns all that the client printed, once the job has ended.
func (j *Job) Wait() string {
	<-j.done
	return j.console.String()
}

// Kill ends a job as "mapred job -kill" does, which lets it write its history.
func (c *Cluster) Kill(ctx context.Context, id string) error {
	return run(c.Java(ctx, "org.apache.hadoop.mapred.JobClient", "-kill", id))
}

// KillApplication ends a job through YARN, so it never reaches the history server.
func (c *Cluster) KillApplication(ctx context.Context, id string) error {
	application := strings.Replace(id, "job", "application", 1)
	url := c.ResourceManager() + "/ws/v1/cluster/apps/" + application + "/state?user.name=etl"
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, url, strings.NewReader(`{"state":"KILLED"}`))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // only the status matters
	if resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("killing %s: %s", id, resp.Status)
	}
	return nil
}

// HDFS runs "hdfs dfs" with the given arguments.
func (c *Cluster) HDFS(ctx context.Context, args ...string) error {
	return run(c.Java(ctx, append([]string{"org.apache.hadoop.fs.FsShell"}, args...)...))
}
