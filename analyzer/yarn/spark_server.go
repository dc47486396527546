package yarn

import (
	"context"
	"errors"
	"net/http"
	"regexp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/sparkrest"
)

// SparkVersion asks Spark's history server for its version. That is empty before Spark 2.3.
func (c *Client) SparkVersion(ctx context.Context) (string, error) {
	if c.sparkHistory == nil {
		return "", errNoSparkHistory
	}
	e := c.errand(2) // its list of applications, and its version
	isList := func(body *jsonstream.Reader) error {
		if !body.AtList() {
			return errNoList
		}
		return nil
	}
	err := e.get(ctx, c.sparkHistory, "/applications?limit=1", isList)
	if errors.Is(err, ErrNotFound) {
		return "", c.sparkHistory.fail(errGarbled, "has no list of applications (404). Check its address.")
	}
	if err != nil {
		return "", sparkSource{source: source{errand: e, server: c.sparkHistory}}.inSparksWords(err)
	}
	var reply struct{ Spark text }
	_ = e.get(ctx, c.sparkHistory, "/version", func(body *jsonstream.Reader) error { return body.Decode(&reply) })
	const longestVersion = 40
	return quoted(string(reply.Spark), longestVersion), nil
}

// TryEventLog finds out whether Spark's history server sends a finished application's event log.
// Record does not tell, since it falls back on the server's own figures. A log that is only too large passes.
func (c *Client) TryEventLog(ctx context.Context, id analyzer.JobID) error {
	if c.sparkHistory == nil {
		return errNoSparkHistory
	}
	e := c.errand(2) // the application, and its log
	e.tries = 1
	app, err := askSpark(ctx, e.atSparkHistory(id, sparkrest.Attempt{}), "", sparkrest.ReadApplication)
	if err != nil {
		return err
	}
	_, err = e.atSparkHistory(id, app.Latest()).eventLog(ctx, maxRecordedLogBytes)
	if errors.Is(err, errTooLarge) {
		return nil
	}
	return err
}

var (
	errNoList = failure(errGarbled, "it is not a list of applications")

	sparkHistoryPage = regexp.MustCompile(`^(https?://[\w.-]{1,200}(?::\d+)?[\w./-]{0,100}?)/history/application_`)
)

// SuggestSparkHistory returns the address to which a finished Spark application sends people, or nothing.
// An application chooses that itself, so it is only to be shown to someone, and is not contacted.
func (c *Client) SuggestSparkHistory(ctx context.Context) string {
	const applicationsToTry = 3
	forTheList := 2 * len(c.managers) // each may be asked with deSelects, and without
	e := c.errand(forTheList + applicationsToTry)
	e.tries = 1
	list := jobList{cluster: c.Name(), wanted: func(job *analyzer.Job) bool { return job.Engine == analyzer.Spark }}
	if err := e.applications(ctx, "states=FINISHED&applicationTypes=SPARK&limit=20", &list); err != nil {
		return ""
	}
	for _, job := range list.jobs[:min(len(list.jobs), applicationsToTry)] {
		if match := sparkHistoryPage.FindStringSubmatch(e.trackingPage(ctx, job.ID)); match != nil {
			return match[1]
		}
	}
	return ""
}

// trackingPage returns where the proxy redirects for an application, or nothing.
func (e *errand) trackingPage(ctx context.Context, id analyzer.JobID) string {
	proxy := e.activeProxy().server
	page := ""
	_ = e.spend(ctx, proxy, func() error {
		ctx, cancel := context.WithTimeout(ctx, min(e.timeout, sampleTimeout).D())
		defer cancel()
		resp, err := e.send(ctx, proxy, "/"+id.Application()+"/", acceptJSON)
		if err != nil {
			return err
		}
		defer resp.Body.Close() //nolint:errcheck // nothing was written
		if resp.StatusCode == http.StatusFound {
			page = resp.Header.Get("Location")
		}
		return nil
	})
	return page
}
