package commands

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/spelling"
)

// Verb is one command. Its fields are its help.
type Verb struct {
	Name, Usage, Summary string
	Group                string
	Flags                []Flag
	Writes               bool // it needs a store, and creates one
	TerminalOnly         bool

	hidden bool                        // only a button, the Home tab or hjob itself runs it
	run    func(*call) (Result, error) // nil for one that the command line carries out itself
}

// Flag is an option of a verb.
type Flag struct {
	Name, Help   string
	Value        string // what it takes, such as "N"; empty for a switch
	TerminalOnly bool
}

func (f Flag) isSwitch() bool { return f.Value == "" }

// The groups of verbs.
const (
	aboutJobs     = "About a job"
	aboutAlerts   = "About alerts"
	aboutClusters = "About a cluster"
	forOperators  = "In a terminal only"
)

// table returns every verb, in the order in which help lists them.
func table() []Verb {
	return []Verb{
		diagnoseVerb(),
		logsVerb(),
		compareVerb(),
		historyVerb(),
		jobsVerb(),
		rulesVerb(),
		helpVerb(),

		subscribeVerb(),
		unsubscribeVerb(),
		subscriptionsVerb(),
		muteVerb(),
		unmuteVerb(),
		claimVerb(),
		alertsVerb(),

		topVerb(),
		queuesVerb(),
		usageVerb(),
		reportVerb(),

		inTerminal(Verb{
			Name:    "serve",
			Summary: "Run the Slack bot and the watcher",
			Flags:   []Flag{{Name: "dry-run", Help: "log alerts, and send none"}},
		}),
		inTerminal(Verb{Name: "demo", Summary: "Try hjob on recorded jobs, with no cluster or Slack"}),
		inTerminal(Verb{
			Name:    "init",
			Usage:   "[ADDRESS]",
			Summary: "Write a first configuration, from HADOOP_CONF_DIR or a ResourceManager's address",
		}),
		inTerminal(Verb{Name: "doctor", Summary: "Check the configuration, Hadoop, Slack and the store"}),
		importVerb(),
		backtestVerb(),
		inTerminal(Verb{Name: "backup", Usage: "FILE", Summary: "Copy the store, also while serve runs"}),
		inTerminal(Verb{
			Name:    "manifest",
			Summary: "Print the Slack app manifest",
			Flags: []Flag{
				{Name: "url", Value: "URL", Help: "hjob's public address, for HTTP in place of Socket Mode"},
			},
		}),
		inTerminal(Verb{Name: "version", Summary: "Print the version"}),
		inTerminal(Verb{Name: "completion", Usage: "bash|zsh|fish", Summary: "Print a shell completion script"}),

		askVerb(),
		notUsefulVerb(),
		homeVerb(),
		checkStoreVerb(),
	}
}

func inTerminal(verb Verb) Verb {
	verb.Group = forOperators
	verb.TerminalOnly = true
	return verb
}

// Verbs returns the verbs that a person can type.
func Verbs() []Verb { return slices.DeleteFunc(table(), func(verb Verb) bool { return verb.hidden }) }

func verbNamed(name string) (Verb, error) {
	const longestShown = 60
	var names []string
	for _, verb := range table() {
		if verb.Name == name {
			return verb, nil
		}
		if !verb.hidden {
			names = append(names, verb.Name)
		}
	}
	shown := plaintext.Shorten(name, longestShown)
	return Verb{}, usagef("%q is not a command.%s hjob help lists them.", shown, spelling.DidYouMean(name, names))
}

// synopsis is the verb with its arguments: "mute NAME [DURATION]".
func (v Verb) synopsis() string { return strings.TrimSpace(v.Name + " " + v.Usage) }

// slackFlags returns the flags that the verb has in Slack.
func (v Verb) slackFlags() []Flag {
	flags := slices.DeleteFunc(slices.Clone(v.Flags), func(flag Flag) bool { return flag.TerminalOnly })
	return append(flags, shareFlag)
}
