package fakeslack

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
)

// arguments are a call's parameters as a form holds them: anything that is not
// a string is JSON text.
type arguments map[string]string

func (a arguments) isTrue(key string) bool { return a[key] == "true" || a[key] == "1" }

func (a arguments) require(keys ...string) *failure {
	for _, key := range keys {
		if a[key] == "" {
			return refuse("invalid_arguments", "missing required field: %s", key)
		}
	}
	return nil
}

// readCall returns a Web API request's arguments and token. Slack takes the
// token from the header or a form body, never from the query or a JSON body.
func readCall(r *http.Request) (args arguments, token string, _ *failure) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, "", refuse("request_timeout", "the body was cut short: %v", err)
	}
	args = arguments{}
	switch kind := mediaType(r.Header); {
	case len(body) == 0:
	case kind == "application/json":
		var f *failure
		args, f = jsonArguments(body)
		if f != nil {
			return nil, "", f
		}
	case kind == "application/x-www-form-urlencoded":
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, "", refuse("invalid_form_data", "%v", err)
		}
		args.add(form)
		token = form.Get("token")
	case kind == "":
		return nil, "", refuse("missing_post_type", "the request has a body but no Content-Type")
	default:
		return nil, "", refuse("invalid_post_type", "a body of type %s is neither a form nor JSON", kind)
	}
	args.add(r.URL.Query())
	if bearer, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		token = bearer
	}
	return args, token, nil
}

func (a arguments) add(values url.Values) {
	for key := range values {
		a[key] = values.Get(key)
	}
}

func jsonArguments(body []byte) (arguments, *failure) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, refuse("invalid_json", "the body is not a JSON object: %v", err)
	}
	args := arguments{}
	for key, raw := range fields {
		if bytes.Equal(raw, []byte("null")) {
			continue
		}
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		args[key] = text
	}
	return args, nil
}

func mediaType(h http.Header) string {
	kind, _, _ := mime.ParseMediaType(h.Get("Content-Type"))
	return kind
}
