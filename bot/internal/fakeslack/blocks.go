package fakeslack

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Block Kit's documented limits, in items or characters.
const (
	maxMessageBlocks   = 50
	maxHomeBlocks      = 100
	maxID              = 255
	maxBlockText       = 3000
	maxFields          = 10
	maxFieldText       = 2000
	maxHeaderText      = 150
	maxContextElements = 10
	maxActionElements  = 25
	maxButtonText      = 75
	maxButtonValue     = 2000
)

// Slack documents no limit on a message's blocks as a whole, but users report
// msg_blocks_too_long near 13,200 characters of JSON, and at 11,341 of text.
const (
	maxTotalJSON = 13_200
	maxTotalText = 11_340
)

// A blockCheck is one pass over a list of blocks.
type blockCheck struct {
	server        *Server
	problems      []string
	unreadyImages int // how many of the problems are only that
	textLength    int
}

func (s *Server) checkMessageBlocks(raw json.RawMessage) *failure {
	var blocks []any
	if err := json.Unmarshal(raw, &blocks); err != nil {
		return refuse("invalid_blocks_format", "blocks is not a JSON array: %v", err)
	}
	c := blockCheck{server: s}
	c.blocks(node{blocks, "/blocks", &c.problems}, maxMessageBlocks)
	if f := c.failure("invalid_blocks"); f != nil {
		return f
	}
	if size := utf8.RuneCount(encode(blocks)); size > maxTotalJSON || c.textLength > maxTotalText {
		return refuse("msg_blocks_too_long", "the blocks have %d characters of JSON and %d of text; the limits are %d and %d",
			size, c.textLength, maxTotalJSON, maxTotalText)
	}
	return nil
}

func (s *Server) checkHomeBlocks(raw json.RawMessage) *failure {
	var blocks any
	_ = json.Unmarshal(raw, &blocks) // missing blocks stay nil, which is not an array
	c := blockCheck{server: s}
	c.blocks(node{blocks, "/view/blocks", &c.problems}, maxHomeBlocks)
	return c.failure("invalid_arguments")
}

func (c *blockCheck) failure(code string) *failure {
	if len(c.problems) == 0 {
		return nil
	}
	messages := make([]string, len(c.problems))
	for i, problem := range c.problems {
		messages[i] = "[ERROR] " + problem
	}
	return &failure{
		code:     code,
		reason:   strings.Join(c.problems, "; "),
		extra:    object{"errors": c.problems, "response_metadata": object{"messages": messages}},
		injected: c.unreadyImages == len(c.problems),
	}
}

func (c *blockCheck) blocks(list node, most int) {
	blockIDs := map[string]bool{}
	for _, n := range list.items(0, most) {
		n.uniqueID("block_id", blockIDs)
		switch n.kind() {
		case "section":
			c.section(n)
		case "header":
			n.allow("block_id", "text", "level")
			n.optionalInteger("level", 1, 4)
			c.plainText(n.field("text"), maxHeaderText)
		case "context":
			c.context(n)
		case "actions":
			c.actions(n)
		case "divider":
			n.allow("block_id")
		case "image":
			c.imageBlock(n)
		case "rich_text":
			c.richText(n)
		default:
			n.fault("unsupported block type %q", n.kind())
		}
	}
}

func (c *blockCheck) section(n node) {
	n.allow("block_id", "text", "fields", "accessory", "expand")
	n.optionalBooleans("expand")
	if !n.has("text") && !n.has("fields") {
		n.fault("needs text or fields")
	}
	if n.has("text") {
		c.textObject(n.field("text"), maxBlockText)
	}
	if n.has("fields") {
		for _, field := range n.field("fields").items(1, maxFields) {
			c.textObject(field, maxFieldText)
		}
	}
	if accessory := n.field("accessory"); accessory.kind() == "image" {
		c.imageElement(accessory)
	} else if n.has("accessory") {
		c.control(accessory, map[string]bool{})
	}
}

func (c *blockCheck) context(n node) {
	n.allow("block_id", "elements")
	for _, element := range n.field("elements").items(1, maxContextElements) {
		if element.kind() == "image" {
			c.imageElement(element)
		} else {
			c.textObject(element, maxBlockText)
		}
	}
}

func (c *blockCheck) actions(n node) {
	n.allow("block_id", "elements")
	actionIDs := map[string]bool{} // Slack wants them unique within a block only
	for _, element := range n.field("elements").items(1, maxActionElements) {
		c.control(element, actionIDs)
	}
}

func (c *blockCheck) control(n node, actionIDs map[string]bool) {
	switch n.kind() {
	case "button":
		c.button(n, actionIDs)
	case "overflow":
		c.menu(n, actionIDs)
	default:
		n.fault("unsupported element type %q", n.kind())
	}
}

func (c *blockCheck) button(n node, actionIDs map[string]bool) {
	n.allow("text", "action_id", "value", "url", "style", "confirm", "accessibility_label")
	c.plainText(n.field("text"), maxButtonText)
	n.uniqueID("action_id", actionIDs)
	n.optionalText("value", maxButtonValue)
	n.optionalText("accessibility_label", maxButtonText)
	if n.has("url") {
		n.field("url").url()
	}
	if n.has("style") {
		n.field("style").oneOf("primary", "danger")
	}
	if n.has("confirm") {
		c.confirmation(n.field("confirm"))
	}
}

func (c *blockCheck) confirmation(n node) {
	const (
		maxTitle    = 100
		maxQuestion = 300
		maxAnswer   = 30
	)
	n.allow("title", "text", "confirm", "deny", "style")
	c.plainText(n.field("title"), maxTitle)
	c.textObject(n.field("text"), maxQuestion)
	c.plainText(n.field("confirm"), maxAnswer)
	c.plainText(n.field("deny"), maxAnswer)
}

func (c *blockCheck) plainText(n node, most int) {
	if n.kind() != "plain_text" {
		n.fault("must be a plain_text object")
		return
	}
	c.textObject(n, most)
}

func (c *blockCheck) textObject(n node, most int) {
	switch n.kind() {
	case "plain_text":
		n.allow("text", "emoji")
	case "mrkdwn":
		n.allow("text", "verbatim")
	default:
		n.fault("must be a plain_text or mrkdwn object")
		return
	}
	n.optionalBooleans("emoji", "verbatim")
	c.count(n.field("text").text(most))
}

func (c *blockCheck) count(text string) { c.textLength += utf8.RuneCountInString(text) }
