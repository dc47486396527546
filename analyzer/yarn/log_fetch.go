package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/logreply"
)

// The values of logAggregationStatus that say where a job's logs are. With any other, they may be on their way.
const (
	aggregated      = "SUCCEEDED"
	neverAggregated = "DISABLED"
)

// route is one way to a container's logs. With an error it may still return some.
type route func(context.Context, container) ([]analyzer.Log, error)

// routes returns the ways worth trying, in order. A redirect is never followed: it only means that the logs are
// at the other server, whose address hjob has.
func (r *logReading) routes() []route {
	atNode := []route{r.fromNodeAPI, r.fromNodePages}
	atHistory := []route{r.fromHistoryAPI, r.fromHistoryPage}
	switch {
	case r.places.aggregation == neverAggregated:
		return atNode
	case r.places.aggregation == aggregated && r.job.State.Ended():
		return atHistory
	case r.places.aggregation == "" && r.job.State.Ended():
		return slices.Concat(atHistory, atNode)
	}
	return slices.Concat(atNode, atHistory)
}

// fetch returns the logs from the first route that has them, or else the failure that says most.
func (r *logReading) fetch(ctx context.Context, c container) ([]analyzer.Log, error) {
	var part []analyzer.Log
	var worst error
	for _, route := range r.routes() {
		logs, err := route(ctx, c)
		if err == nil {
			return logs, nil
		}
		if len(logs) > len(part) {
			part = logs
		}
		if weight(err) > weight(worst) {
			worst = err
		}
		if ctx.Err() != nil || errors.Is(err, errBudget) {
			break
		}
	}
	return part, worst
}

// weight is higher the more a failure says of why a log cannot be had.
func weight(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errGarbled), errors.Is(err, errBroken):
		return 1 // which is also how Hadoop says that the logs are elsewhere, or that it is too old for the API
	case errors.Is(err, ErrNotFound):
		return 2
	}
	return 3
}

func (r *logReading) fromHistoryAPI(ctx context.Context, c container) ([]analyzer.Log, error) {
	return r.fromAPI(ctx, r.history, c, "/containerlogs/"+c.id+"/")
}

func (r *logReading) fromNodeAPI(ctx context.Context, c container) ([]analyzer.Log, error) {
	node, err := r.nodeServer(ctx, c, "/ws/v1/node")
	if err != nil {
		return nil, err
	}
	return r.fromAPI(ctx, node, c, "/containers/"+c.id+"/logs/")
}

// fromAPI lists a container's files, and reads the telling ones from under a path.
func (r *logReading) fromAPI(ctx context.Context, s *server, c container, folder string) ([]analyzer.Log, error) {
	body, err := r.ask(ctx, s, "/containers/"+c.id+"/logs", acceptJSON)
	if err != nil {
		return nil, err
	}
	files, isList := logreply.ListedInJSON(body)
	if !isList && logreply.SaysNoLogs(body) {
		return nil, s.lacksLog()
	}
	if !isList {
		return nil, s.sentNoLog()
	}
	return r.eachFile(s, c, files, func(file *logreply.File) (string, error) {
		body, err := r.ask(ctx, s, fmt.Sprintf("%s%s?size=-%d", folder, file.Name, tailBytes), acceptText)
		if err != nil {
			return "", err
		}
		text, length, isLog := logreply.Unwrap(body, file.Name)
		if !isLog {
			return "", s.lacksLog()
		}
		file.Bytes = length // it may have grown since the list
		return text, nil
	})
}

// fromHistoryPage gets all of a container's files in one page.
func (r *logReading) fromHistoryPage(ctx context.Context, c container) ([]analyzer.Log, error) {
	node, err := r.listedNode(ctx, c)
	if err != nil {
		return nil, err
	}
	pages := *r.history
	pages.api = "/jobhistory/logs"
	path := fmt.Sprintf("/%s/%s/%s/%s?start=-%d", node.ID, c.id, c.id, r.accountInPath(), tailBytes)
	page, err := r.page(ctx, &pages, path)
	if err != nil {
		return nil, err
	}
	return r.eachFile(&pages, c, page.Files, func(file *logreply.File) (string, error) {
		return page.Texts[file.Name], nil
	})
}

func (r *logReading) fromNodePages(ctx context.Context, c container) ([]analyzer.Log, error) {
	node, err := r.nodeServer(ctx, c, "/node/containerlogs")
	if err != nil {
		return nil, err
	}
	folder := "/" + c.id + "/" + r.accountInPath()
	list, err := r.page(ctx, node, folder)
	if err != nil {
		return nil, err
	}
	return r.eachFile(node, c, list.Files, func(file *logreply.File) (string, error) {
		page, err := r.page(ctx, node, fmt.Sprintf("%s/%s?start=-%d", folder, file.Name, tailBytes))
		return page.Texts[""], err
	})
}

// accountInPath is the account that ran the job, under which Hadoop keeps its logs. That may not be its owner.
func (r *logReading) accountInPath() string {
	return url.PathEscape(cmp.Or(r.job.Account, r.job.User))
}

// page returns a web page that lists or shows logs. A server refuses with a 200 and a notice.
func (r *logReading) page(ctx context.Context, s *server, path string) (logreply.Page, error) {
	body, err := r.ask(ctx, s, path, acceptHTML)
	if err != nil {
		return logreply.Page{}, err
	}
	page := logreply.ReadPage(body)
	switch {
	case len(page.Files) > 0 || len(page.Texts) > 0:
		return page, nil
	case strings.Contains(page.Notice, notAuthorized):
		return page, s.deniesLog()
	case page.Notice != "":
		return page, s.lacksLog()
	}
	return page, s.sentNoLog()
}

// eachFile reads the tails of a container's telling files, up to the first that fails.
func (r *logReading) eachFile(
	s *server, c container, files []logreply.File, read func(*logreply.File) (string, error),
) ([]analyzer.Log, error) {
	if len(files) == 0 {
		return nil, s.lacksLog()
	}
	if r.job.ID.DAG > 0 {
		files = ownLogs(files, c, r.job.ID)
	}
	var logs []analyzer.Log
	for _, file := range logreply.Telling(files, mostFiles) {
		text, err := read(&file)
		if err != nil {
			return logs, err
		}
		log := analyzer.Log{Container: c.id, Attempt: c.attempt, Master: c.master, Host: hostOf(c.node), File: file.Name}
		log.Text, log.Cut = logreply.Tail(text, file.Bytes, tailBytes)
		if r.job.ID.DAG > 0 && !c.master {
			log.Text = attemptsPart(log.Text, c.attempt)
		}
		if log.Text != "" || r.job.ID.DAG == 0 {
			logs = append(logs, log)
		}
	}
	return logs, nil
}

// listedNode returns a container's node as the ResourceManager lists it.
func (r *logReading) listedNode(ctx context.Context, c container) (listedNode, error) {
	node, isListed := r.nodes.find(c.node)
	if !isListed && c.node != "" && !r.listedNodes {
		r.listedNodes = true
		if err := r.listNodes(ctx); err != nil && !errors.Is(err, ErrNotFound) {
			return listedNode{}, err
		}
		node, isListed = r.nodes.find(c.node)
	}
	if !isListed || c.node == "" {
		return listedNode{}, r.unlistedNode()
	}
	return node, nil
}

func (r *logReading) unlistedNode() error {
	return failure(ErrNotFound, "%s's ResourceManager does not list the node that it ran on.", r.Name())
}

func (r *logReading) nodeServer(ctx context.Context, c container, api string) (*server, error) {
	node, err := r.listedNode(ctx, c)
	if err != nil {
		return nil, err
	}
	address := string(node.NodeHTTPAddress)
	if !isHostAndPort(address) {
		return nil, r.unlistedNode()
	}
	// One policy says whether all of YARN's servers use HTTPS.
	managerScheme, _, _ := strings.Cut(r.managers[r.active.Load()].base, ":")
	return newServer(r.Name(), roleNM, cmp.Or(r.places.nodeScheme, managerScheme)+"://"+address, api), nil
}
