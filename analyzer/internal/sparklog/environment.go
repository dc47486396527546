package sparklog

import (
	"maps"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/redact"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// environment is an application's settings, secrets included.
type environment struct {
	spark, hadoop, system map[string]string
	// late has those that the program set while it ran. They may hold secrets too.
	late map[string]string
}

func (env *environment) update(newer environment) {
	if len(newer.spark) > 0 {
		newer.late = env.late
		*env = newer
	}
}

// learnFromJob returns the settings for queries in which a job differs from its application.
func (env *environment) learnFromJob(properties map[string]string) map[string]string {
	const (
		maxLate         = 1000
		maxChanged      = 100
		maxSettingBytes = 200
	)
	if env.late == nil {
		env.late = map[string]string{}
	}
	var changed map[string]string
	for key, value := range properties {
		if env.spark[key] == value {
			continue
		}
		size := len(key) + len(value)
		if _, known := env.late[key]; !known && len(env.late) < maxLate && size <= maxNameBytes {
			env.late[key] = value
		}
		isForQueries := strings.HasPrefix(key, "spark.sql.") && !strings.HasPrefix(key, "spark.sql.execution.")
		if !isForQueries || size > maxSettingBytes || len(changed) >= maxChanged {
			continue
		}
		if changed == nil {
			changed = map[string]string{}
		}
		changed[key] = value
	}
	return changed
}

// properties joins the settings, with those that the program changed for its weightiest stage on top.
func (env *environment) properties(changed map[string]string) analyzer.Properties {
	properties := Properties(env.spark, env.hadoop, env.system)
	for key, value := range env.late {
		if _, set := properties[key]; !set && redact.IsSecretName(key) {
			properties[key] = value
		}
	}
	maps.Copy(properties, changed)
	return properties
}

// labelPrefixes are what people put before a label, since spark-submit drops a key that does not start with
// "spark.". Of two spellings of a label, the one later in this list wins.
var labelPrefixes = []string{"spark.executorEnv.", "spark.yarn.appMasterEnv.", "spark."}

var labelFamilies = []string{"hjob.", "ebay.", "airflow.ctx.", "AIRFLOW_CTX_", "azkaban.", "oozie."}

// Properties joins the three lists of an application's environment as Digest wants them:
// Hadoop's settings and the labels are there under their own names too.
func Properties(spark, hadoop, system map[string]string) analyzer.Properties {
	properties := analyzer.Properties{}
	maps.Copy(properties, system)
	maps.Copy(properties, hadoop)
	maps.Copy(properties, spark)
	for key, value := range spark {
		if name, isHadoops := strings.CutPrefix(key, "spark.hadoop."); isHadoops {
			properties[name] = value
		}
	}
	for _, prefix := range labelPrefixes {
		for key, value := range spark {
			if name, hasPrefix := strings.CutPrefix(key, prefix); hasPrefix && isLabel(name) {
				properties[name] = value
			}
		}
	}
	// Spark 1 has the mode in the master's name.
	mode, hasMode := strings.CutPrefix(spark["spark.master"], "yarn-")
	if hasMode && spark[deployModeKey] == "" {
		properties[deployModeKey] = mode
	}
	return properties
}

const deployModeKey = "spark.submit.deployMode"

func isLabel(name string) bool { return scan.HasAnyPrefix(name, labelFamilies) }
