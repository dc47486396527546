package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/control"
	"github.com/hjob-project/hjob/commands"
)

const (
	serveCheck   = "serve"
	serveTimeout = 10 * time.Second
)

// checkServe compares the file with what a running serve has in force. The other checks are of the file alone.
func (r *Report) checkServe(ctx context.Context, c *config.Config, server *control.Client) {
	if server == nil {
		server = control.DialNextStore(c.Store.Path)
	}
	if server == nil {
		r.add(serveCheck, passed, "none is running with this store")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, serveTimeout)
	defer cancel()
	status, err := server.Status(ctx)
	switch {
	case errors.Is(err, control.ErrNoStatus):
		r.checkOlderServe(ctx, c, server)
	case err != nil:
		r.add(serveCheck, failed, "it did not say which configuration it has (%v). Try again, or restart it", err)
	default:
		r.compareWithServe(c, status)
	}
}

func (r *Report) compareWithServe(c *config.Config, status control.Status) {
	changes := c.Fingerprint().ChangesSince(status.InForce)
	hasThisFile := isSameFile(c.Path, status.Path)
	remedy := howToReload(status)
	if !hasThisFile {
		remedy = "Change that file and reload, or restart hjob serve with this one"
	}

	switch {
	case changes.None() && hasThisFile:
		r.add(serveCheck, passed, "it is running with these settings, as process %d", status.PID)
	case changes.None():
		r.add(serveCheck, passed, "it is running on another file with the same settings, %s", status.Path)
	case !hasThisFile:
		r.add(serveCheck, warned, "it is running on another file, %s, which differs in %s. %s",
			status.Path, someOf(append(changes.Reloadable, changes.NeedRestart...)), remedy)
	case len(changes.Reloadable) > 0:
		r.add(serveCheck, warned, "%s", OlderFile(c, status))
	}
	if hasThisFile && len(changes.NeedRestart) > 0 {
		r.add(serveCheck, warned, "it is running with an older value of %s, which a reload cannot change. Restart it",
			someOf(changes.NeedRestart))
	}
	if status.Refusal != "" {
		r.add(serveCheck, warned, "it refused its last reload: %s. The file may have been fixed since. %s",
			status.Refusal, howToReload(status))
	}
	for _, name := range changes.NewClusters {
		r.failUnknownCluster(name, remedy)
	}
}

// OlderFile says what a reload would change. It is empty if that is nothing, or if serve has another file.
func OlderFile(c *config.Config, status control.Status) string {
	changed := c.Fingerprint().ChangesSince(status.InForce).Reloadable
	if len(changed) == 0 || !isSameFile(c.Path, status.Path) {
		return ""
	}
	return fmt.Sprintf("it is running on an older version of the configuration, read on %s. Changed since: %s. %s",
		units.Moment(status.ReadAt), someOf(changed), howToReload(status))
}

func howToReload(status control.Status) string {
	return fmt.Sprintf("Reload it: kill -HUP %d, or systemctl reload hjob", status.PID)
}

// checkOlderServe learns which clusters it has from the way that every release refuses a --cluster that it lacks.
func (r *Report) checkOlderServe(ctx context.Context, c *config.Config, server *control.Client) {
	const remedy = "Restart it with this hjob"
	r.add(serveCheck, warned, "it is an older hjob, which cannot say what its settings are, and cannot reload. %s", remedy)
	for _, cluster := range c.Clusters {
		request := commands.Request{
			Verb:   "help",
			Flags:  map[string]string{"cluster": cluster.Name},
			Caller: commands.Caller{Terminal: true},
		}
		if _, err := server.Run(ctx, request); err != nil {
			r.failUnknownCluster(cluster.Name, remedy)
		}
	}
}

func (r *Report) failUnknownCluster(name, remedy string) {
	r.add(name+": watched", failed, "hjob serve does not know this cluster, so it brings no alerts. %s", remedy)
}

// isSameFile is also true of two names for one file.
func isSameFile(path, other string) bool {
	info, err := os.Stat(path)
	otherInfo, otherErr := os.Stat(other)
	return err == nil && otherErr == nil && os.SameFile(info, otherInfo)
}

// someOf lists as many changes as fit in a few lines.
func someOf(changes []string) string {
	const mostShown = 12
	if len(changes) <= mostShown {
		return strings.Join(changes, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(changes[:mostShown], ", "), len(changes)-mostShown)
}
