package config

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/pelletier/go-toml/v2"

	"github.com/hjob-project/hjob/analyzer/charset"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

const maxFileBytes = 16 << 20

var unixLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText takes a file as editors on any system save it.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	data, err := io.ReadAll(http.MaxBytesReader(nil, file, maxFileBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", fmt.Errorf("%s is over %s; check --config and HJOB_CONFIG", path, units.Memory(maxFileBytes))
	}
	if err != nil {
		return "", err
	}
	text := unixLineEnds.Replace(charset.Decode(string(data)))
	const endOfFileMarks = "\x00\x1a"
	return strings.TrimRight(text, endOfFileMarks), nil
}

// decode lays the settings in text over those that c has.
//
// The TOML library could fill c by itself, but it would read "stalled = 15" as
// 15 nanoseconds, and its errors speak of Go's types. So mapstructure does that.
func (c *Config) decode(text string) error {
	tree, err := parse(text)
	if err != nil {
		return err
	}
	// Each cluster starts from a cluster's defaults.
	clusters, _ := tree["cluster"].([]any)
	for range clusters {
		c.Clusters = append(c.Clusters, yarn.DefaultSettings())
	}

	eachValue := mapstructure.ComposeDecodeHookFunc(checkForm, mapstructure.TextUnmarshallerHookFunc())
	var keys mapstructure.Metadata
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result:               c,
		Metadata:             &keys,
		TagName:              "toml",
		Squash:               true,
		IgnoreUntaggedFields: true,
		MatchName:            func(key, setting string) bool { return key == setting },
		DecodeHook:           eachValue,
	})
	if err != nil {
		return err
	}
	if err := decoder.Decode(tree); err != nil {
		return wrongValue(err)
	}
	if len(keys.Unused) > 0 {
		return unknownKey(slices.Min(keys.Unused))
	}
	return nil
}

// parse also takes TOML that was copied from a web page. A valid file keeps its curly quotes: a password may have one.
func parse(text string) (map[string]any, error) {
	var tree map[string]any
	if toml.Unmarshal([]byte(text), &tree) == nil {
		return tree, nil
	}
	var retyped map[string]any
	text = plaintext.AsTyped(text)
	err := toml.Unmarshal([]byte(text), &retyped)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		// The line's own text is left out, since it may hold a token.
		line, _ := syntax.Position()
		reason := strings.TrimPrefix(syntax.Error(), "toml: ")
		return nil, fmt.Errorf("line %d is not valid TOML: %s. %s", line, reason, syntaxHint(text, line, reason))
	}
	return retyped, err
}
