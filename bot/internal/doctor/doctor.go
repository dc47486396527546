// Package doctor finds out why hjob would show nothing, and writes a first configuration.
//
// Its checks only read: they post nothing to Slack, and create no store. Each one that does not pass says how to
// mend it. A first configuration never replaces a file.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/control"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

// The results of a check. Only a failure fails doctor.
const (
	passed = "ok"
	warned = "warning"
	failed = "failed"
)

// Check is one thing that was tried. The detail of one that did not pass says how to mend it.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// Report is every check, in order.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

func (r *Report) add(name, status, detail string, args ...any) {
	r.Checks = append(r.Checks, Check{Name: name, Status: status, Detail: fmt.Sprintf(detail, args...)})
	r.OK = !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == failed })
}

func (r *Report) fail(name string, err error) { r.add(name, failed, "%v", err) }

// result adds a check that failed with err, or else passed with the detail.
func (r *Report) result(name string, err error, detail string, args ...any) {
	if err != nil {
		r.fail(name, err)
		return
	}
	r.add(name, passed, detail, args...)
}

// Unconfigured is the report for a configuration that cannot be used.
func Unconfigured(err error) Report {
	var r Report
	r.fail("configuration", err)
	return r
}

// StoreReader looks into the store, directly or through hjob serve.
type StoreReader func() (commands.StoreCheck, error)

// Examine runs every check. Server is the hjob serve that holds the store, or nil.
func Examine(
	ctx context.Context, c *config.Config, env *commands.Env, server *control.Client, readStore StoreReader,
) Report {
	switch {
	case c.Path == "":
		return Unconfigured(errors.New("there is none: hjob looked at --config, HJOB_CONFIG, ./hjob.toml " +
			"and hjob/hjob.toml in your configuration folder. Write one with hjob init"))
	case len(c.Clusters) == 0:
		return Unconfigured(fmt.Errorf("%s has no [[cluster]]. "+
			"Add one as in config.example.toml, or start again with hjob init", c.Path))
	}
	var r Report
	r.add("configuration", passed, "%s", c.Path)
	r.checkServe(ctx, c, server)
	for _, cluster := range env.Clusters {
		r.checkCluster(ctx, cluster, env.Now)
	}
	r.checkSlack(ctx, c, env.Log)
	r.checkStore(c.Store.Path, readStore)
	return r
}

func (r *Report) checkStore(path string, readStore StoreReader) {
	stored, err := readStore()
	switch {
	case err != nil:
		r.fail("store", err)
	case !stored.Exists:
		r.result("store", canCreate(path), "%s does not exist yet; hjob serve or hjob import creates it", path)
	default:
		r.add("store", passed, "%s is sound, and holds %s", path, units.Plural(stored.Runs, "run"))
		r.checkOwners(stored)
		r.checkOutbox(stored)
	}
}

func (r *Report) checkOwners(stored commands.StoreCheck) {
	const mostExamples = 5
	unowned := len(stored.Unowned)
	if unowned == 0 {
		if stored.Runs > 0 {
			r.add("owners", passed, "every recent job has an owner")
		}
		return
	}
	namesHave := units.Count(unowned) + " names have"
	if unowned == 1 {
		namesHave = "1 name has"
	}
	examples := strings.Join(stored.Unowned[:min(unowned, mostExamples)], ", ")
	r.add("owners", warned, "%s no owner, such as %s. Set owners.email_domain or owners.users, or use /hjob claim",
		namesHave, examples)
}

func (r *Report) checkOutbox(stored commands.StoreCheck) {
	if stored.SetAside > 0 {
		r.add("damage", warned, "hjob serve has set aside %s that it could not read. "+
			"Check the disk; hjob alerts shows who did not hear", units.Plural(stored.SetAside, "alert"))
	}
	if stored.Waiting > 0 {
		r.add("outbox", warned, "%s could not be posted yet; hjob alerts says why",
			units.Plural(stored.Waiting, "message"))
	}
}

// Reply returns the report for people.
func (r Report) Reply() reply.Reply {
	counts := map[string]int{}
	for _, check := range r.Checks {
		counts[check.Status]++
	}
	warnings := units.Plural(counts[warned], "warning")
	var out reply.Reply
	out.Addf(reply.Headline, "%d failed, %s, %d ok.", counts[failed], warnings, counts[passed])
	table := out.AddTable()
	for _, check := range r.Checks {
		table.Row(check.Status, check.Name, check.Detail)
	}
	return out
}

// canCreate tries a file of its own, in the nearest folder above the path that exists.
func canCreate(path string) error {
	probe, err := os.CreateTemp(nearestFolder(path), ".hjob-doctor")
	if err != nil {
		return fmt.Errorf("%s cannot be created (%w). Choose a store.path in a folder that this user can write to",
			path, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func nearestFolder(path string) string {
	folder := filepath.Dir(path)
	_, err := os.Stat(folder)
	isRoot := folder == filepath.Dir(folder)
	if err == nil || isRoot {
		return folder
	}
	return nearestFolder(folder)
}
