package doctor

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// FindSparkHistory sets the draft's Spark history server from Spark's client settings, found as Spark finds them.
func (d *Draft) FindSparkHistory(getenv func(string) string) {
	folders := []string{getenv("SPARK_CONF_DIR")}
	if home := getenv("SPARK_HOME"); home != "" {
		folders = append(folders, filepath.Join(home, "conf"))
	}
	folders = append(folders, "/etc/spark/conf")
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(folder, "spark-defaults.conf")) //nolint:gosec // the user's own
		if err == nil {
			d.SparkHistoryServer = d.sparkHistoryIn(parseSparkDefaults(string(content)))
			break
		}
	}
	if d.SparkHistoryServer == "" && d.sparkSuggestion != "" {
		d.Notes = append(d.Notes, "A finished Spark job names "+d.sparkSuggestion+" as its history server. "+
			"A job can name any address, so check it, and then uncomment spark_history_server.")
	}
}

var sparkSetting = regexp.MustCompile(`(?m)^[ \t]*(spark\.[^\s=:]+)[ \t]*[=:]?[ \t]*(\S*)`)

func parseSparkDefaults(content string) map[string]string {
	settings := map[string]string{}
	for _, match := range sparkSetting.FindAllStringSubmatch(content, -1) {
		settings[match[1]] = strings.ReplaceAll(match[2], `\`, "") // Java writes a colon as \:
	}
	return settings
}

// sparkHistoryIn returns nothing unless the settings give a whole address.
func (d *Draft) sparkHistoryIn(settings map[string]string) string {
	address := settings["spark.yarn.historyServer.address"]
	if manager, err := url.Parse(d.ResourceManagers[0]); err == nil {
		address = strings.ReplaceAll(address, "${hadoopconf-yarn.resourcemanager.hostname}", manager.Hostname())
	}
	if !strings.Contains(address, "://") {
		scheme := "http://"
		if settings["spark.ssl.historyServer.enabled"] == "true" {
			scheme = "https://"
		}
		address = scheme + address
	}
	parsed, err := url.Parse(address)
	if err != nil || !isHost(parsed.Hostname()) || parsed.User != nil {
		return ""
	}
	return strings.TrimRight(address, "/")
}
