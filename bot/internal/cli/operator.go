package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/hjob-project/hjob/bot"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/demo"
	"github.com/hjob-project/hjob/bot/internal/doctor"
	"github.com/hjob-project/hjob/bot/internal/slackapp"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

// The verbs that only a terminal has.

func (in *invocation) serve() error {
	// SIGHUP is caught from before the file is read until the process ends, since it would otherwise end it.
	// One that comes during the start or a reload is kept, and any number of them make one more reload.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	c, err := in.config()
	if err != nil {
		return err
	}
	return bot.Serve(in.ctx, c, config.Process{
		Log:     c.Logger(in.Stderr),
		DryRun:  in.isSet("dry-run"),
		Hangups: hangups,
		Reread:  func() (*config.Config, error) { return c.Reread(in.Getenv) },
	})
}

func (in *invocation) demo() error {
	if in.isSet("json") {
		result, err := demo.Diagnosis(in.ctx)
		if err != nil {
			return err
		}
		return in.print(result)
	}
	return demo.Run(in.ctx, demo.Screen{
		In:          in.Stdin,
		Out:         in.Stdout,
		Colour:      in.colour(),
		Interactive: isTerminal(in.Stdin) && isTerminal(in.Stdout),
	})
}

func (in *invocation) init() error {
	draft, err := in.draftConfig()
	if err != nil {
		return err
	}
	draft.FindSparkHistory(in.Getenv)
	path := cmp.Or(in.flags["config"], in.Getenv("HJOB_CONFIG"), "hjob.toml")
	if err := draft.Write(path); err != nil {
		return err
	}
	var r reply.Reply
	r.Addf(reply.Headline, "Wrote %s. Next: hjob doctor", path)
	table := r.AddTable()
	for _, address := range draft.ResourceManagers {
		table.Row("ResourceManager", address)
	}
	table.Row("history server", draft.HistoryServer)
	if draft.SparkHistoryServer != "" {
		table.Row("Spark history server", draft.SparkHistoryServer)
	}
	if draft.TimelineServer != "" {
		table.Row("timeline server", draft.TimelineServer)
	}
	for _, note := range draft.Notes {
		r.Add(reply.Note, note)
	}
	return in.print(commands.Result{Data: map[string]any{"path": path, "cluster": draft}, Reply: r})
}

// draftConfig learns a cluster's addresses from the folder or address that was given, or else from Hadoop's own folder.
func (in *invocation) draftConfig() (doctor.Draft, error) {
	const usualFolder = "/etc/hadoop/conf"
	if len(in.args) == 1 {
		if exists(filepath.Join(in.args[0], "yarn-site.xml")) {
			return doctor.FromConfDir(in.args[0])
		}
		return doctor.FromAddress(in.ctx, in.args[0])
	}
	folder := cmp.Or(in.Getenv("HADOOP_CONF_DIR"), in.Getenv("YARN_CONF_DIR"))
	if folder == "" && exists(usualFolder) {
		folder = usualFolder
	}
	if len(in.args) > 1 || folder == "" {
		return doctor.Draft{}, usagef("give the ResourceManager's web address, as in hjob init http://rm:8088, " +
			"or set HADOOP_CONF_DIR")
	}
	return doctor.FromConfDir(folder)
}

func (in *invocation) doctor() error {
	report := in.examine()
	if err := in.print(commands.Result{Data: report, Reply: report.Reply()}); err != nil {
		return err
	}
	if !report.OK {
		return errReported
	}
	return nil
}

// examine checks all that it can: a store that does not open is one failed check among the others.
func (in *invocation) examine() doctor.Report {
	c, err := in.config()
	if err != nil {
		return doctor.Unconfigured(err)
	}
	b, connectErr := in.connect(c, false)
	if b == nil {
		return doctor.Unconfigured(connectErr)
	}
	defer b.close()
	checkStore := func() (commands.StoreCheck, error) {
		if connectErr != nil {
			return commands.StoreCheck{}, connectErr
		}
		return fetch[commands.StoreCheck](in.ctx, b, commands.Request{Verb: "check-store"})
	}
	return doctor.Examine(in.ctx, c, b.env, b.server, checkStore)
}

func (in *invocation) manifest() error {
	public := in.flags["url"]
	if public != "" && !isHTTPS(public) {
		return usagef("--url is %q; Slack needs a public https address, such as https://hjob.example.com", public)
	}
	return in.printJSON(slackapp.Manifest(public))
}

func isHTTPS(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Scheme == "https" && parsed.Host != ""
}

func (in *invocation) version() error {
	revision := cmp.Or(commit, stampedCommit(), "unknown")
	platform := runtime.GOOS + "/" + runtime.GOARCH
	return in.print(commands.Result{
		Data:  map[string]string{"commit": revision, "go": runtime.Version(), "platform": platform},
		Reply: reply.Message(fmt.Sprintf("hjob, commit %s, %s %s", revision, runtime.Version(), platform)),
	})
}

// commit is set by the Makefile.
var commit string

// stampedCommit returns, in the Makefile's form, the commit that a plain go build stamps when it can.
func stampedCommit() string {
	const digits = 12
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	var revision, dirty string
	for _, setting := range build.Settings {
		switch {
		case setting.Key == "vcs.revision":
			revision = setting.Value[:min(len(setting.Value), digits)]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "-dirty"
		}
	}
	if revision == "" {
		return ""
	}
	return revision + dirty
}

func (in *invocation) completion() error {
	switch cmp.Or(in.args...) {
	case "bash":
		return in.root.GenBashCompletionV2(in.Stdout, true)
	case "zsh":
		return in.root.GenZshCompletion(in.Stdout)
	case "fish":
		return in.root.GenFishCompletion(in.Stdout, true)
	}
	return usagef("say which shell: hjob completion bash, zsh or fish")
}
