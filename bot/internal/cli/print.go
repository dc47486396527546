package cli

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	xterm "golang.org/x/term"

	"github.com/hjob-project/hjob/bot/internal/chart"
	"github.com/hjob-project/hjob/bot/internal/term"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

// print writes a result in the form that was asked for.
func (in *invocation) print(result commands.Result) error {
	if path := in.flags["png"]; path != "" {
		if err := savePNG(result.Reply.Chart(), path); err != nil {
			return err
		}
		in.say("saved %s", path)
		// In a terminal, a timeline or a chart of weeks is only a hint at this flag.
		result.Reply.Blocks = slices.DeleteFunc(result.Reply.Blocks, func(block reply.Block) bool {
			return block.Chart != nil && (block.Chart.Tasks != nil || block.Chart.Weeks != nil)
		})
	}
	switch {
	case in.isSet("csv"):
		_, err := io.WriteString(in.Stdout, result.CSV)
		return err
	case in.isSet("json"):
		return in.printJSON(result.Data)
	}
	return term.Write(in.Stdout, result.Reply, in.colour())
}

func (in *invocation) printJSON(data any) error {
	encoder := json.NewEncoder(in.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(data)
}

func savePNG(picture *reply.Chart, path string) error {
	if picture == nil {
		return errors.New("there is nothing to chart: a chart needs two runs, a job's task list, " +
			"one queue that hjob has sampled, or runs that say what they reserved")
	}
	png, err := chart.PNG(picture)
	if err != nil {
		return err
	}
	return os.WriteFile(path, png, 0o666)
}

func (in *invocation) colour() bool {
	return isTerminal(in.Stdout) && in.Getenv("NO_COLOR") == "" && in.Getenv("TERM") != "dumb"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(file.Fd()))
}
