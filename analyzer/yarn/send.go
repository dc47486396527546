package yarn

import (
	"context"
	"net/http"
	"strings"
)

// The kinds of reply that are asked for.
const (
	acceptJSON = "application/json"
	acceptText = "text/plain"
	acceptHTML = "text/html"
	acceptAny  = "*/*"
)

// send makes a request to any server, and keeps the password from a node. It returns a reply of any status, whose
// body the caller closes.
func (e *errand) send(ctx context.Context, s *server, path, accept string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base+s.api+path, nil)
	if err != nil {
		return nil, s.transportError(err, e.timeout)
	}
	req.Header.Set("Accept", accept)
	if s.role == roleAM {
		// Without this, a secure proxy answers everyone but the job's owner with a warning page.
		application, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		req.Header.Set("Cookie", "checked_"+application+"=true")
	}
	client := e.http
	if s.role == roleNM {
		client = e.toNodes
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, s.transportError(err, e.timeout)
	}
	e.droppedRows = 0
	return resp, nil
}

func isDenyingStatus(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}
