package yarn

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
)

// hadoop is a generated cluster that logs its requests, and lets a test answer some of them.
type hadoop struct {
	replay.Cluster
	mu       sync.Mutex
	requests []*http.Request
	times    []time.Time
	answer   func(*http.Request) (*http.Response, error)
}

func newHadoop() *hadoop {
	h := &hadoop{}
	h.Intercept = func(req *http.Request) (*http.Response, error) {
		h.mu.Lock()
		h.requests = append(h.requests, req)
		h.times = append(h.times, time.Now())
		h.mu.Unlock()
		if h.answer != nil {
			return h.answer(req)
		}
		return nil, nil
	}
	return h
}

func (h *hadoop) client(t *testing.T, changes ...func(*Settings)) *Client {
	t.Helper()
	settings := DefaultSettings()
	settings.Name = "prod"
	settings.ResourceManagers = []string{"http://rm1:8088"}
	settings.HistoryServer = "http://jhs:19888"
	for _, change := range changes {
		change(&settings)
	}
	client, err := New(settings, Options{Transport: &h.Cluster})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func (h *hadoop) finished(job replay.Job) analyzer.JobID {
	job.Submit = time.Now().Add(-24 * time.Hour)
	return h.Add(job)
}

func respond(status int, body string, header ...string) (*http.Response, error) {
	resp := &http.Response{
		StatusCode: status,
		Status:     http.StatusText(status),
		Header:     http.Header{},
		Body:       io.NopCloser(strings.NewReader(body)),
	}
	for pair := range slices.Chunk(header, 2) {
		resp.Header.Set(pair[0], pair[1])
	}
	return resp, nil
}

func find(t *testing.T, c *Client, id analyzer.JobID) *analyzer.Job {
	t.Helper()
	job, err := Clusters{c}.Find(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestFindsAJobWhereverItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		c := h.client(t)
		id := h.Add(replay.Job{
			Name:        strings.Repeat("long ", 20),
			Wait:        time.Minute,
			Diagnostics: "Queue's AM resource limit exceeded",
		})
		if job := find(t, c, id); job.State != analyzer.Waiting || job.Live.Queue.Waiting != 1 || !job.NeverStarted() {
			t.Errorf("waiting: %+v", job)
		}
		time.Sleep(4 * time.Minute)
		job := find(t, c, id)
		hasItsMaps := job.Maps.Completed == 20 && job.Maps.Slowest.Host() != ""
		if job.State != analyzer.Running || !hasItsMaps || job.Input.Amount == 0 {
			t.Errorf("running: %+v", job)
		}
		time.Sleep(time.Hour)
		job = find(t, c, id)
		hasManagersRow := len(job.Name) == 100 && job.MemorySeconds > 0
		hasHistory := job.Run().Duration == 10*time.Minute && job.Settings["mapreduce.job.reduces"] == "8"
		if job.State != analyzer.Succeeded || !hasManagersRow || !hasHistory {
			t.Errorf("finished: %+v", job)
		}
	})
}

func TestAJobThatFinishesBetweenAnyTwoRequests(t *testing.T) {
	for request := 2; request <= 5; request++ {
		synctest.Test(t, func(t *testing.T) {
			h := newHadoop()
			id := h.Add(replay.Job{Runs: 30 * time.Second})
			h.answer = func(*http.Request) (*http.Response, error) {
				if len(h.requests) == request {
					time.Sleep(40 * time.Second)
				}
				return nil, nil
			}
			job := find(t, h.client(t), id)
			if job.State != analyzer.Succeeded || job.Reduces.Times.Count != 8 || len(h.requests) > 30 {
				t.Errorf("ending at request %d: %s with %v, in %d requests", request, job.State, job.Gaps, len(h.requests))
			}
		})
	}
}

func TestAHugeJobCostsAtMostThirtyRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		id := h.finished(replay.Job{Maps: 9300, Reduces: 4500, Runs: 3 * time.Hour, HotReducer: 4321, Error: "Error: once"})
		job := find(t, h.client(t), id)
		hot := job.Reduces.Slowest
		readMost := hot.Work.Bytes >= 40*job.Reduces.Typical.Work.Bytes
		if len(h.requests) > 30 || hot.Index != 4320 || hot.Host() == "" || !readMost {
			t.Errorf("%d requests, slowest %+v", len(h.requests), hot)
		}
		if !strings.Contains(strings.Join(job.Gaps, " "), "sampled") {
			t.Errorf("it does not say what was sampled: %q", job.Gaps)
		}
	})
}

func TestTheWatchersCallsCostWhatTheyPromise(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		c := h.client(t)
		h.finished(replay.Job{Name: strings.Repeat("n", 60)})
		h.finished(replay.Job{Maps: 100_000})
		h.Add(replay.Job{})
		rows, _ := c.History(t.Context(), time.Time{})
		live, _, _ := c.Live(t.Context())
		cost := func(call func() error) int {
			before := len(h.requests)
			if err := call(); err != nil {
				t.Fatal(err)
			}
			return len(h.requests) - before
		}
		var recorded *analyzer.Job
		got := []int{
			cost(func() error { return c.Sample(t.Context(), live[0]) }),
			cost(func() (err error) { recorded, err = c.Record(t.Context(), rows[0]); return err }),
			cost(func() error { _, err := c.Record(t.Context(), rows[1]); return err }),
		}
		if !slices.Equal(got, []int{1, 4, 0}) || !rows[0].NameCut || recorded.NameCut || len(recorded.Name) != 60 {
			t.Errorf("sample, record and too large cost %v; name %q", got, recorded.Name)
		}
	})
}

func TestFindsTheActiveManager(t *testing.T) {
	for style, standby := range map[string]func() (*http.Response, error){
		"2.6": func() (*http.Response, error) {
			return respond(200, "This is standby RM. Redirecting", "Refresh", "3; url=http://rm2:8088/")
		},
		"plain text": func() (*http.Response, error) {
			return respond(200, "This is standby RM. Can not find any active RM.")
		},
		"redirect":    func() (*http.Response, error) { return respond(307, "", "Location", "http://elsewhere:8088/") },
		"no location": func() (*http.Response, error) { return respond(307, "", "Refresh", "3") },
		"down":        func() (*http.Response, error) { return nil, errors.New("connection refused") },
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHadoop()
			id := h.Add(replay.Job{})
			h.answer = func(req *http.Request) (*http.Response, error) {
				if req.URL.Hostname() == "rm1" {
					return standby()
				}
				return nil, nil
			}
			c := h.client(t, func(s *Settings) { s.ResourceManagers = append(s.ResourceManagers, "http://rm2:8088") })
			find(t, c, id)
			if job := find(t, c, id); job.State != analyzer.Running || len(job.Counters) == 0 {
				t.Errorf("%s: %+v", style, job)
			}
			for _, req := range h.requests[1:] {
				if req.URL.Hostname() != "rm2" {
					t.Errorf("%s: asked %s after finding the active one", style, req.URL)
				}
			}
		})
	}
}

func TestADeadClusterHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dead := newHadoop()
		well := newHadoop()
		dead.answer = hang
		id := well.finished(replay.Job{})
		began := time.Now()
		job, err := Clusters{dead.client(t), well.client(t, func(s *Settings) { s.Name = "second" })}.Find(t.Context(), id)
		if err != nil || job.Cluster != "second" || time.Since(began) > 5*time.Second {
			t.Errorf("%v after %v", err, time.Since(began))
		}
	})
}

func hang(req *http.Request) (*http.Response, error) {
	<-req.Context().Done()
	return nil, req.Context().Err()
}

// endless is a reply that never stops, at a megabyte a second.
type endless struct {
	ctx  context.Context
	sent bool
}

func (e *endless) Read(p []byte) (int, error) {
	if !e.sent {
		e.sent = true
		return copy(p, `{"x":"`), nil
	}
	time.Sleep(time.Duration(len(p)) * time.Microsecond * 100)
	return copy(p, strings.Repeat("x", len(p))), e.ctx.Err()
}

func TestFailuresNameTheirCause(t *testing.T) {
	fixed := func(status int, body string, header ...string) func(*http.Request) (*http.Response, error) {
		return func(*http.Request) (*http.Response, error) { return respond(status, body, header...) }
	}
	for _, c := range []struct {
		want   string
		answer func(*http.Request) (*http.Response, error)
	}{
		{"cannot be reached: connection refused", func(*http.Request) (*http.Response, error) {
			return nil, errors.New("connection refused")
		}},
		{"did not answer within 1m", hang},
		{"did not answer within 1m", func(req *http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: 200, Body: io.NopCloser(&endless{ctx: req.Context()})}, nil
		}},
		{"denied access (403)", fixed(403, "")},
		{"denied access (500)", fixed(500, `{"RemoteException":{"exception":"WebApplicationException"}}`)},
		{"wants Kerberos", fixed(401, "", "WWW-Authenticate", "Negotiate")},
		{"web page", fixed(200, "<html>Please log in</html>")},
		{"no such REST API", fixed(404, "<html>Not Found</html>")},
		{"cut its reply short", fixed(200, `{"app":{"id":"appl`)},
		{"cannot read", fixed(200, `{"beans":[]}`)},
		{"failed with Service Unavailable", fixed(503, "")},
		{"redirects to https://login", fixed(302, "", "Location", "https://login/?token=secret")},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHadoop()
			h.answer = c.answer
			_, err := Clusters{h.client(t)}.Find(t.Context(), analyzer.JobID{Epoch: 1, Number: 1})
			if err == nil || errors.Is(err, ErrNotFound) || len(h.requests) > 6 {
				t.Fatalf("%s: %v, in %d requests", c.want, err, len(h.requests))
			}
			said := err.Error()
			namesServer := strings.Contains(said, "http://jhs:19888")
			if !strings.Contains(said, c.want) || !namesServer || strings.Contains(said, "secret") {
				t.Errorf("want %q in: %s", c.want, said)
			}
		})
	}
}

func TestAReplyPastTheLimitIsNotReadOn(t *testing.T) {
	body := http.MaxBytesReader(nil, io.NopCloser(strings.NewReader(strings.Repeat("x", 100))), 10)
	_, err := io.ReadAll(body)
	said := newServer("prod", roleJHS, "http://jhs", "").transportError(err, 0).Error()
	if !strings.Contains(said, "http://jhs") || !strings.Contains(said, "over 256 MiB") {
		t.Error(said)
	}
}

func TestAnUnknownJobSaysWhetherItHasExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		h.finished(replay.Job{})
		for id, want := range map[analyzer.JobID]string{
			{Epoch: 5, Number: 1}:             "nothing older than 31 Dec 1999",
			{Epoch: replay.Epoch, Number: 99}: "Check the id",
		} {
			_, err := Clusters{h.client(t)}.Find(t.Context(), id)
			if !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), want) {
				t.Errorf("%v: %v", id, err)
			}
		}
	})
}

func TestWhatCannotBeReadIsAGap(t *testing.T) {
	for failing, want := range map[string]string{
		"/conf":          "settings could not be read",
		"/tasks":         "task list could not be read",
		"/ws/v1/history": "no counters or tasks",
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHadoop()
			id := h.finished(replay.Job{})
			h.answer = func(req *http.Request) (*http.Response, error) {
				if strings.Contains(req.URL.Path, failing) {
					return respond(403, "")
				}
				return nil, nil
			}
			job := find(t, h.client(t), id)
			if job.State != analyzer.Succeeded || !strings.Contains(strings.Join(job.Gaps, " "), want) {
				t.Errorf("%s: %s, %q", failing, job.State, job.Gaps)
			}
		})
	}
}

func TestTheRateHoldsAndPeopleGoFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		c := h.client(t)
		id := h.Add(replay.Job{})
		var watcher sync.WaitGroup
		for range 500 {
			watcher.Go(func() { _ = c.Background().Sample(t.Context(), &analyzer.Job{ID: id}) })
		}
		time.Sleep(time.Second)
		began := time.Now()
		find(t, c, id)
		if time.Since(began) > 2*time.Second {
			t.Errorf("a person waited %v behind the watcher", time.Since(began))
		}
		watcher.Wait()
		for i := 50; i < len(h.times); i++ {
			if gap := h.times[i].Sub(h.times[i-50]); gap < 999*time.Millisecond {
				t.Fatalf("51 requests in %v", gap)
			}
		}
	})
}

func TestAtMostFourJobsAreOpenAtTheHistoryServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		c := h.client(t)
		var reading sync.WaitGroup
		for range 12 {
			id := h.finished(replay.Job{})
			reading.Go(func() { _, _ = c.Record(t.Context(), &analyzer.Job{ID: id}) })
		}
		reading.Wait()
		open := map[analyzer.JobID]bool{}
		most := 0
		for _, req := range h.requests {
			id, _ := analyzer.ParseID(req.URL.Path)
			open[id] = true
			most = max(most, len(open))
			if strings.HasSuffix(req.URL.Path, "/tasks") {
				delete(open, id)
			}
		}
		if most != 4 {
			t.Errorf("%d at once", most)
		}
	})
}

func TestAManagerThatRejectsDeSelectsIsAskedPlainly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHadoop()
		h.Add(replay.Job{})
		h.answer = func(req *http.Request) (*http.Response, error) {
			if req.URL.Query().Has("deSelects") {
				return respond(400, `{"RemoteException":{"exception":"BadRequestException"}}`)
			}
			return nil, nil
		}
		c := h.client(t)
		_, _, _ = c.Live(t.Context())
		if jobs, _, err := c.Live(t.Context()); err != nil || len(jobs) != 1 || len(h.requests) != 3 {
			t.Errorf("%d jobs, %v, %d requests", len(jobs), err, len(h.requests))
		}
	})
}
