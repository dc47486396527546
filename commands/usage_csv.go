package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/reply"
)

// fileSender is a Workspace that can send a file. Workspace itself is released, and so gains no method.
type fileSender interface {
	SendFile(ctx context.Context, to alert.Recipient, note reply.Reply, name, content string) error
}

// usageAsCSV returns the table to a terminal. In Slack it sends a file, since no message holds every row.
func usageAsCSV(c *call, used report.Usage, by report.Grouping, since time.Time) (Result, error) {
	var sheet strings.Builder
	if err := files.WriteSheet(&sheet, usageSheet(c, used, by)); err != nil {
		return Result{}, err
	}
	if c.Caller.Terminal {
		return Result{CSV: sheet.String(), Reply: usageReply(c, used, by, since)}, nil
	}
	if used.Total.Runs == 0 {
		return Result{Reply: usageReply(c, used, by, since)}, nil
	}
	sender, canSend := c.Workspace.(fileSender)
	if !canSend {
		return Result{}, errors.New("hjob cannot send a file here. In a terminal, hjob usage --csv writes it")
	}
	what := fmt.Sprintf("by %s%s %s", by, whoseUsage(c), c.clock.Period(since))
	note := reply.Message(fmt.Sprintf("Here is the usage %s, in %s.", what, units.Plural(len(used.Groups), "row")))
	name := fmt.Sprintf("usage-by-%s-%s.csv", by, c.now.In(c.clock.Zone).Format(time.DateOnly))
	if err := sender.SendFile(c.ctx, c.Caller.User, note, name, sheet.String()); err != nil {
		return Result{}, fmt.Errorf("hjob could not send you the file: %w. In a terminal, hjob usage --csv writes it", err)
	}
	return Result{Reply: reply.Message("hjob has sent you " + name + " in a direct message.")}, nil
}

// sheetCell is a cell with its column's title.
type sheetCell struct {
	title string
	files.Cell
}

// usageSheet has a row for each group and none for the total, so that a column's sum is the total.
func usageSheet(c *call, used report.Usage, by report.Grouping) [][]files.Cell {
	var titles []files.Cell
	for _, cell := range usageRow(c, by, report.Group{}, report.GroupData{}) {
		titles = append(titles, files.Cell{Text: cell.title})
	}
	rows := [][]files.Cell{titles}
	for i, data := range used.GroupsData(by, used.Groups) {
		var row []files.Cell
		for _, cell := range usageRow(c, by, used.Groups[i], data) {
			row = append(row, cell.Cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// usageRow has the JSON's figures under the JSON's names. What is unknown is empty.
func usageRow(c *call, by report.Grouping, group report.Group, data report.GroupData) []sheetCell {
	var before report.Figures
	if data.Before != nil {
		before = *data.Before
	}
	var fix report.Fix
	if data.Fix != nil {
		fix = *data.Fix
	}
	var source rules.Spare
	if data.Source != nil {
		source = *data.Source
	}

	related := textCell("most_wasteful_job", data.Mostly)
	if by.IsOfJobs() {
		related = textCell("owner", group.Owner)
	}
	hours := []sheetCell{
		textCell(string(by), data.Name),
		figureCell("runs", new(float64(data.Runs))),
		figureCell("measured_runs", new(float64(data.MeasuredRuns))),
		positiveCell("duration_hours", group.Duration.Hours()),
		positiveCell("reserved_gib_hours", data.ReservedGiBHours),
		figureCell("measured_gib_hours", data.MeasuredGiBHours),
		usedCell("used_gib_hours", data.UsedGiBHours, data.MeasuredGiBHours),
		figureCell("wasted_gib_hours", data.WastedGiBHours),
		figureCell("wasted_gib_hours_before", before.WastedGiBHours),
		positiveCell("reserved_core_hours", data.ReservedCoreHours),
		figureCell("measured_core_hours", data.MeasuredCoreHours),
		usedCell("used_core_hours", data.UsedCoreHours, data.MeasuredCoreHours),
		figureCell("wasted_core_hours", data.WastedCoreHours),
		figureCell("wasted_core_hours_before", before.WastedCoreHours),
	}
	var money []sheetCell
	if c.Settings.Costs.IsSet() {
		money = []sheetCell{
			figureCell("cost", data.Cost),
			figureCell("wasted_cost", data.WastedCost),
			figureCell("wasted_cost_before", before.WastedCost),
			textCell("currency", c.Settings.Costs.Currency),
		}
	}
	return slices.Concat(hours, money, []sheetCell{
		figureCell("waste_change", data.WasteChange),
		related,
		textCell("fix", cmp.Or(fix.Action, source.Action)),
		textCell("setting", strings.Join(fix.Lines, " ")),
		textCell("source", source.Summary),
	})
}

func textCell(title, text string) sheetCell { return sheetCell{title, files.Cell{Text: text}} }

func figureCell(title string, figure *float64) sheetCell {
	return sheetCell{title, files.Cell{Figure: figure}}
}

// positiveCell is for a figure whose 0 means that it is unknown.
func positiveCell(title string, figure float64) sheetCell {
	if figure <= 0 {
		return sheetCell{title: title}
	}
	return figureCell(title, &figure)
}

// usedCell is 0 only where something was measured.
func usedCell(title string, used float64, measured *float64) sheetCell {
	if used == 0 && measured == nil {
		return sheetCell{title: title}
	}
	return figureCell(title, &used)
}
