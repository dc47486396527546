// Package term writes a reply for a terminal. All of its text goes through plaintext.OneLine,
// so that none of it can steer the terminal or forge a line.
package term

import (
	"io"
	"strings"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/commands/reply"
)

// style is an ANSI code for how text looks.
type style string

const (
	normal style = ""
	bold   style = "1"
	faint  style = "2"
	cyan   style = "36"
)

const indent = "  "

// Write renders a reply.
func Write(w io.Writer, r reply.Reply, colour bool) error {
	p := page{colour: colour}
	for _, block := range r.Blocks {
		isEmptyTable := block.Kind == reply.Tabular && len(block.Table.Rows) == 0
		if !isEmptyTable {
			p.add(block)
		}
	}
	_, err := io.WriteString(w, p.out.String())
	return err
}

// page is the text being written.
type page struct {
	colour   bool
	out      strings.Builder
	previous reply.Kind
}

func (p *page) add(block reply.Block) {
	if p.out.Len() > 0 && needsGap(p.previous, block.Kind) {
		p.out.WriteString("\n")
	}
	p.previous = block.Kind

	text := plaintext.OneLine(reply.Plain(block.Spans...))
	switch block.Kind {
	case reply.Headline, reply.Heading:
		p.line("", bold, text)
	case reply.Detail, reply.Item:
		p.line(indent, normal, text)
	case reply.Note:
		p.line("", faint, text)
	case reply.Code:
		for _, code := range block.Lines {
			p.line(indent, cyan, plaintext.Indented(code))
		}
	case reply.Tabular:
		p.addTable(block.Table)
	case reply.Picture:
		for _, row := range sketch(block.Chart) {
			p.line(indent, normal, row)
		}
	default:
		p.line("", normal, text)
	}
}

// needsGap reports whether an empty line goes between two blocks.
func needsGap(previous, next reply.Kind) bool {
	switch next {
	case reply.Headline, reply.Heading, reply.Picture:
		return true
	case reply.Tabular:
		return previous != reply.Heading
	case reply.Note:
		return previous != reply.Headline && previous != reply.Note && previous != reply.Text
	}
	return false
}

func (p *page) addTable(table *reply.Table) {
	lines := layOut(table)
	if len(table.Header) > 0 && len(lines) > 0 {
		p.line(indent, faint, lines[0])
		lines = lines[1:]
	}
	for _, line := range lines {
		p.line(indent, normal, line)
	}
}

func (p *page) line(margin string, look style, text string) {
	if p.colour && look != normal {
		text = "\x1b[" + string(look) + "m" + text + "\x1b[0m"
	}
	p.out.WriteString(margin + text + "\n")
}
