package config

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/commands"
)

// Fingerprint tells whether two configurations mean the same. It holds a digest of each setting, and no value.
// Comments, layout, the order of keys and a default that is written out make no difference to it.
type Fingerprint struct {
	Settings digests              `json:"settings"`
	Clusters []ClusterFingerprint `json:"clusters"`
	// FromEnvironment are the keys that a variable overrides. Another process has other variables.
	FromEnvironment []string `json:"from_environment,omitempty"`
}

// ClusterFingerprint is one [[cluster]].
type ClusterFingerprint struct {
	Name     string  `json:"name"`
	Settings digests `json:"settings"`
}

// digests are by the settings' keys.
type digests map[string]string

// Fingerprint also reads each ca_file, whose certificates are as much a setting as its name is.
func (c *Config) Fingerprint() Fingerprint {
	// A relative path depends on where hjob was started.
	settings := *c
	settings.Clusters = slices.Clone(c.Clusters)
	for _, path := range settings.paths() {
		*path = Absolute(*path)
	}

	f := Fingerprint{FromEnvironment: c.fromEnvironment}
	for _, cluster := range settings.Clusters {
		own := digestsOf(cluster)
		if cluster.CAFile != "" {
			certificates, _ := os.ReadFile(cluster.CAFile) // making the cluster's client reports a failure
			own["ca_file"] += digest(string(certificates))
		}
		f.Clusters = append(f.Clusters, ClusterFingerprint{Name: cluster.Name, Settings: own})
	}
	settings.Clusters = nil
	f.Settings = digestsOf(settings)
	return f
}

// Absolute returns one name for a file, however it is reached. Its last part stays, since that may not exist yet,
// or be a link that is pointed at each new version.
func Absolute(path string) string {
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return path
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil {
		return absolute
	}
	return filepath.Join(folder, filepath.Base(absolute))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func digestsOf(table any) digests {
	d := digests{}
	d.add("", reflect.ValueOf(table))
	return d
}

// add follows the toml tags, so that a new setting needs nothing here.
func (d digests) add(key string, value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !value.IsNil() && !d.addAsText(key, value) {
			d.add(key, value.Elem())
		}
	case reflect.Struct:
		if !d.addAsText(key, value) {
			d.addTable(key, value)
		}
	case reflect.Map:
		for name, entry := range value.Seq2() {
			d.add(joinKey(key, name.String()), entry)
		}
	case reflect.Slice:
		var items []digests
		for _, item := range value.Seq2() {
			items = append(items, digestsOf(item.Interface()))
		}
		d[key] = digest(fmt.Sprint(items))
	default:
		d[key] = digest(fmt.Sprintf("%#v", value.Interface())) // a size's own words are rounded
	}
}

// addAsText takes the settings that are text in the file and something larger here, such as a schedule.
func (d digests) addAsText(key string, value reflect.Value) bool {
	switch setting := value.Interface().(type) {
	case commands.Zone:
		d[key] = digest(setting.Location().String())
	case fmt.Stringer:
		d[key] = digest(setting.String())
	default:
		return false
	}
	return true
}

func (d digests) addTable(key string, table reflect.Value) {
	for field, value := range table.Fields() {
		name := field.Tag.Get("toml")
		if name != "" || field.Anonymous {
			d.add(joinKey(key, name), value)
		}
	}
}

func joinKey(table, name string) string { return strings.Trim(table+"."+name, ".") }

// differing returns, in order, the keys that only one has, or that the two have different values for.
func (d digests) differing(other digests) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(d)), slices.Collect(maps.Keys(other)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return d[key] == other[key] })
}
