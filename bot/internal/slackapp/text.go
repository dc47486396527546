package slackapp

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

var (
	// markup matches <@U1|label>, <#C1|label>, <!here> and <scheme:address|label>.
	markup   = regexp.MustCompile(`<([@#!]|[a-zA-Z][a-zA-Z0-9+.-]*:)([^<>|\s]*)(?:\|([^<>]*))?>`)
	entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// typed undoes what Slack does to a person's text. A mention becomes @ or # and the id.
func typed(text string) string {
	return entities.Replace(markup.ReplaceAllStringFunc(text, withoutMarkup))
}

// withoutMarkup returns the text for one match of markup.
func withoutMarkup(whole string) string {
	match := markup.FindStringSubmatch(whole)
	kind := match[1]
	target := match[2]
	label := match[3]
	switch kind {
	case "@", "#":
		return kind + target
	case "!":
		return "@" + strings.TrimPrefix(target, "subteam^")
	}
	linkedBySlack := label != "" && strings.HasSuffix(target, label) // as "report.py" is
	_, labelNamesJob := analyzer.ParseID(label)
	_, labelNamesQuery := analyzer.FindQueryID(label)
	if linkedBySlack || labelNamesJob || labelNamesQuery {
		return label
	}
	return kind + target
}

// withLabel is withoutMarkup for a notice, where a link's label and its address may each name the job.
func withLabel(whole string) string {
	match := markup.FindStringSubmatch(whole)
	label := match[3]
	text := withoutMarkup(whole)
	isLink := strings.HasSuffix(match[1], ":")
	if isLink && label != "" && text != label {
		return label + " " + text
	}
	return text
}

// commandIn returns the command in a message to the bot: what follows its mention, or else what comes before.
// LeadIn is what comes before the mention, if the command follows it.
func commandIn(message, botID string) (command, leadIn string) {
	before, after, _ := strings.Cut(typed(message), "@"+botID)
	command = strings.TrimLeft(after, " :,\n")
	if command == "" {
		command = before
	} else {
		leadIn = strings.TrimSpace(before)
	}
	return strings.TrimPrefix(strings.TrimSpace(command), "/hjob "), leadIn
}

// wordsIn returns all the text of a message. A scheduler's notice often has it only in blocks or attachments,
// and a mail that was sent to a channel has it in the description of a file.
func wordsIn(message json.RawMessage) string {
	var tree map[string]any
	_ = json.Unmarshal(message, &tree) // what is no object has no words
	var parts []string
	for _, key := range []string{"text", "blocks", "attachments"} {
		parts = appendWords(parts, key, tree[key])
	}
	files, _ := tree["files"].([]any)
	for _, file := range files {
		mail, _ := file.(map[string]any)
		parts = appendWords(parts, "text", []any{mail["subject"], mail["plain_text"]})
	}
	return strings.Join(parts, "\n")
}

// textKeys are the fields, at any depth of a message, that hold its words and links.
var textKeys = []string{"text", "pretext", "title", "value", "fallback", "url", "title_link", "footer"}

// appendWords adds the texts in the JSON value of a key. A message repeats itself, so it skips those that parts has.
func appendWords(parts []string, key string, value any) []string {
	switch value := value.(type) {
	case string:
		text := entities.Replace(markup.ReplaceAllStringFunc(value, withLabel))
		isRepeat := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, text) })
		if slices.Contains(textKeys, key) && !isRepeat {
			parts = append(parts, text)
		}
	case []any:
		for _, item := range value {
			parts = appendWords(parts, key, item)
		}
	case map[string]any:
		title, hasTitle := value["title"].(string)
		content, hasContent := value["value"].(string)
		if hasTitle && hasContent { // a field of an attachment
			return appendWords(parts, "value", title+": "+content)
		}
		for _, field := range slices.Sorted(maps.Keys(value)) {
			parts = appendWords(parts, field, value[field])
		}
	}
	return parts
}
