package fakeslack

import (
	"cmp"
	"net/http"
	"strings"
)

// A method is one Web API method. Its run function holds the server's lock.
type method struct {
	run       func(*Server, arguments) (object, *failure)
	scopes    []string
	perMinute int  // 0 for no limit
	appLevel  bool // takes the app token, not the bot's
}

var (
	chatScopes  = []string{"chat:write"}
	emailScopes = []string{"users:read", "users:read.email"}
)

// The scope of conversations.info depends on the channel, so that method checks it itself.
var methods = map[string]method{
	"apps.connections.open":        {run: (*Server).openConnection, appLevel: true},
	"auth.test":                    {run: (*Server).testAuth},
	"chat.delete":                  {run: (*Server).deleteMessage, scopes: chatScopes, perMinute: tier3},
	"chat.postEphemeral":           {run: (*Server).postEphemeral, scopes: chatScopes, perMinute: tier4},
	"chat.postMessage":             {run: (*Server).postMessage, scopes: chatScopes, perMinute: postsPerMinute},
	"chat.update":                  {run: (*Server).updateMessage, scopes: chatScopes, perMinute: tier3},
	"conversations.info":           {run: (*Server).conversationInfo, perMinute: tier3},
	"conversations.open":           {run: (*Server).openConversation, scopes: []string{"im:write"}, perMinute: tier3},
	"files.completeUploadExternal": {run: (*Server).completeUpload, scopes: []string{"files:write"}, perMinute: tier4},
	"files.getUploadURLExternal":   {run: (*Server).startUpload, scopes: []string{"files:write"}, perMinute: tier4},
	"usergroups.users.list":        {run: (*Server).listGroup, scopes: []string{"usergroups:read"}, perMinute: tier2},
	"users.info":                   {run: (*Server).userInfo, scopes: []string{"users:read"}, perMinute: tier4},
	"users.lookupByEmail":          {run: (*Server).lookupByEmail, scopes: emailScopes, perMinute: tier3},
	"views.publish":                {run: (*Server).publishHome, perMinute: tier4},
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	args, token, unreadable := readCall(r)
	var result object
	channel := cmp.Or(args["channel"], args["channel_id"], args["user_id"], args["users"])
	f := s.attempt(name, channel, func() (f *failure) {
		if unreadable != nil {
			return unreadable
		}
		if token == BotToken && !s.revoked {
			w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
		}
		result, f = s.call(name, token, args)
		return f
	})
	if f != nil {
		f.write(w, http.StatusOK)
		return
	}
	result["ok"] = true
	writeJSON(w, http.StatusOK, result)
}

func (s *Server) call(name, token string, args arguments) (object, *failure) {
	m, ok := methods[name]
	if !ok {
		return nil, refuse("unknown_method", "the fake has no method %s", name)
	}
	if f := s.authenticate(token, m.appLevel); f != nil {
		return nil, f
	}
	if f := s.needScopes(m.scopes...); f != nil {
		return nil, f
	}
	if f := s.throttleMethod(name, m.perMinute); f != nil {
		return nil, f
	}
	return m.run(s, args)
}

// attempt runs the effect of one request under the lock, lets a staged fault
// overrule it, and records a refusal.
func (s *Server) attempt(method, channel string, effect func() *failure) *failure {
	s.mu.Lock()
	defer s.unlockAndWake()
	fault, staged := s.takeFault(method, channel)
	if !staged {
		return s.record(method, channel, effect())
	}
	if fault.AfterEffect {
		s.record(method, channel, effect())
	}
	return s.record(method, channel, fault.failure())
}
