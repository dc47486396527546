package yarn

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

// ReadSaved reads REST replies that someone saved, one or several in a row.
// Replies about the same job are put together.
func ReadSaved(data []byte) ([]*analyzer.Job, error) {
	return ReadSavedFrom(bytes.NewReader(data))
}

// ReadSavedFrom is ReadSaved for a stream, which it never holds whole.
func ReadSavedFrom(source io.Reader) ([]*analyzer.Job, error) {
	s := saved{
		body:       jsonstream.NewReader(source, replyAllowance),
		byID:       map[analyzer.JobID]*analyzer.Job{},
		properties: map[*analyzer.Job]analyzer.Properties{},
	}
	for !s.body.AtEnd() {
		if err := s.readReply(); err != nil {
			return nil, err
		}
	}
	if len(s.jobs) == 0 {
		contents := cmp.Or(strings.Join(s.foreignKeys, ", "), "an empty reply")
		return nil, fmt.Errorf(
			"this JSON (%s) describes no job; save the reply for an application, a job or its counters", contents)
	}
	for _, job := range s.jobs {
		if job.Engine == analyzer.MapReduce && len(job.Counters) == 0 {
			job.Gaps = append(job.Gaps, "The saved replies hold no counters. Add the job's /counters reply to the file.")
		}
		if s.body.Dropped() > 0 {
			job.Gaps = append(job.Gaps, "Some rows of the saved replies could not be read.")
		}
		job.Digest(s.properties[job])
	}
	return s.jobs, nil
}

type saved struct {
	body        *jsonstream.Reader
	jobs        []*analyzer.Job
	byID        map[analyzer.JobID]*analyzer.Job
	properties  map[*analyzer.Job]analyzer.Properties
	foreignKeys []string // the first few that are not Hadoop's
}

func (s *saved) readReply() error {
	if !s.body.AtObject() {
		return cmp.Or(s.body.Err(), errors.New("this JSON is not one of Hadoop's REST replies"))
	}
	err := s.body.Members(s.readMember)
	switch {
	case err == nil:
		return nil
	case s.body.Err() != nil:
		return s.body.Err()
	case errors.Is(err, jsonstream.ErrTooMuch):
		return errors.New("these replies hold more than hjob reads at once; save fewer jobs, or one job's replies")
	}
	return fmt.Errorf("this JSON is cut short or damaged: %w", err)
}

func (s *saved) readMember(key string) error {
	switch key {
	case "app":
		return readOne(s.body, s.addApplication)
	case "apps":
		return rows(s.body, "app", withID(s.addApplication))
	case "job":
		return readOne(s.body, s.addJob)
	case "jobs":
		return rows(s.body, "job", withID(s.addJob))
	case "taskAttempt":
		return readOne(s.body, s.addAttempt)
	case "taskAttempts":
		return rows(s.body, "taskAttempt", withID(s.addAttempt))
	case "jobCounters":
		return s.readCounters()
	case "conf":
		return s.readProperties()
	case "tasks":
		return s.readTasks()
	}
	const enoughToShow = 3
	const longestKey = 40
	if len(s.foreignKeys) < enoughToShow {
		s.foreignKeys = append(s.foreignKeys, plaintext.Shorten(key, longestKey))
	}
	return nil
}

// readOne reads a reply about one thing, and passes over an empty one.
func readOne[T comparable](body *jsonstream.Reader, add func(*T) error) error {
	var reply, empty T
	if err := body.Decode(&reply); err != nil || reply == empty {
		return err
	}
	return add(&reply)
}

// withID refuses a row that does not say which job it is about.
func withID[T interface{ id() text }](add func(*T) error) func(*T) error {
	return func(row *T) error {
		if _, ok := analyzer.ParseID(string((*row).id())); !ok {
			return jsonstream.ErrBadRow
		}
		return add(row)
	}
}

// savedJobBytes is about what one more job takes, with its place in the list and the index.
var savedJobBytes = int(reflect.TypeFor[analyzer.Job]().Size()) + 300

// job returns the job that an id belongs to. A reply without one goes with the job before it.
func (s *saved) job(mention text) (*analyzer.Job, error) {
	id, ok := analyzer.ParseID(string(mention))
	if !ok && len(s.jobs) > 0 {
		return s.jobs[len(s.jobs)-1], nil
	}
	if known := s.byID[id]; known != nil {
		return known, nil
	}
	job := &analyzer.Job{ID: id, Engine: analyzer.MapReduce}
	s.byID[id] = job
	s.jobs = append(s.jobs, job)
	return job, s.body.Keep(savedJobBytes)
}

func (s *saved) addApplication(reply *appReply) error {
	job, err := s.job(reply.ID)
	if err != nil {
		return err
	}
	read, _ := reply.job()
	isNew := job.State == "" && job.Counters == nil && job.Maps.Tasks == nil
	if isNew {
		*job = *read
	} else {
		job.Merge(read)
	}
	return s.body.Keep(textBytes(read))
}

func (s *saved) addJob(reply *jobReply) error {
	job, err := s.job(reply.ID)
	if err != nil {
		return err
	}
	reply.fill(job)
	return s.body.Keep(textBytes(job))
}

func (s *saved) addAttempt(reply *attemptReply) error {
	job, err := s.job(reply.ID)
	if err != nil || reply.State != "FAILED" {
		return err
	}
	attempt, _ := reply.attempt()
	job.Failures = append(job.Failures, analyzer.FailedAttempt{
		ID:        string(reply.ID),
		Host:      attempt.Host,
		Container: attempt.Container,
		Error:     attempt.Error,
	})
	return s.body.Keep(reply.keptBytes())
}

func (s *saved) readCounters() error {
	var reply countersReply
	if err := s.body.Decode(&reply); err != nil || !reply.complete() {
		return err
	}
	job, err := s.job(reply.ID)
	if reply.hasCounters() {
		reply.fill(job)
	}
	return err
}

func (s *saved) readProperties() error {
	properties, err := readProperties(s.body)
	if err != nil || len(properties) == 0 {
		return err
	}
	job, err := s.job(text(properties["mapreduce.job.dir"]))
	s.properties[job] = properties
	return err
}

func (s *saved) readTasks() error {
	tasks, err := readTasks(s.body)
	if err != nil || tasks.isEmpty() {
		return err
	}
	job, err := s.job(tasks.firstID)
	tasks.fill(job)
	return err
}
