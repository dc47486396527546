// Package pictures shows Block Kit as a page that resembles Slack on a phone, and photographs it with Chromium.
// It shows length, order and wrapping. It is not Slack, whose fonts and margins differ.
//
// "make pictures" runs its TestPictures, which remakes the pictures in docs and writes sheets of every kind of message.
package pictures

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
)

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

// Screen is one phone's screen, which shows one message.
type Screen struct {
	Caption string
	Blocks  json.RawMessage
	Files   map[string][]byte // the uploaded PNGs, by id
	IsShort bool              // it fades out where a long message would have to be scrolled
}

// element is any block, or any part of one.
type element struct {
	Type     string
	Text     text
	Elements []element
	URL      string
	Style    style
	User     string              `json:"user_id"`
	Group    string              `json:"usergroup_id"`
	Channel  string              `json:"channel_id"`
	AltText  string              `json:"alt_text"`
	File     struct{ ID string } `json:"slack_file"`
	Image    template.URL        `json:"-"`
}

// text is a string in rich text, and elsewhere an object that holds one.
type text string

func (t *text) UnmarshalJSON(raw []byte) error {
	var object struct{ Text string }
	if json.Unmarshal(raw, &object) == nil {
		*t = text(object.Text)
		return nil
	}
	return json.Unmarshal(raw, (*string)(t))
}

// style is an object for text, and for a list a word that the page does not need.
type style struct{ Bold bool }

func (s *style) UnmarshalJSON(raw []byte) error {
	var flags map[string]bool
	if json.Unmarshal(raw, &flags) == nil {
		s.Bold = flags["bold"]
	}
	return nil
}

// Page returns HTML with the screens side by side.
func Page(screens []Screen) ([]byte, error) {
	type shown struct {
		Caption string
		IsShort bool
		Blocks  []element
	}
	all := make([]shown, len(screens))
	for i, screen := range screens {
		all[i] = shown{Caption: screen.Caption, IsShort: screen.IsShort}
		if err := json.Unmarshal(screen.Blocks, &all[i].Blocks); err != nil {
			return nil, fmt.Errorf("the blocks of %q: %w", screen.Caption, err)
		}
		for j, block := range all[i].Blocks {
			if png := screen.Files[block.File.ID]; png != nil {
				all[i].Blocks[j].Image = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
			}
		}
	}
	var page bytes.Buffer
	err := pageTemplate.Execute(&page, all)
	return page.Bytes(), err
}
