package config

import (
	"slices"
	"strings"
)

// Changes names what differs between two configurations. It holds no value.
type Changes struct {
	// Reloadable is what a reload brings into force, and NeedRestart what it does not.
	Reloadable, NeedRestart []string
	// NewClusters are the names of those that were added. Reloadable has them too.
	NewClusters []string
}

// None reports whether the two configurations mean the same.
func (c Changes) None() bool { return len(c.Reloadable) == 0 && len(c.NeedRestart) == 0 }

// needsRestart is true of what serve opens once: the store, its port and its connection to Slack.
// It must agree with KeepFixed.
func needsRestart(key string) bool {
	return key == "store.path" || key == "http.listen" || strings.HasPrefix(key, "slack.")
}

// KeepFixed returns a copy of c in which the settings that need a restart are as they are in force.
func (c *Config) KeepFixed(inForce *Config) *Config {
	kept := *c
	kept.Store.Path = inForce.Store.Path
	kept.HTTP.Listen = inForce.HTTP.Listen
	kept.Slack = inForce.Slack
	return &kept
}

// ChangesSince returns what f has changed from an earlier configuration.
func (f Fingerprint) ChangesSince(earlier Fingerprint) Changes {
	var changes Changes
	changes.addClusters(f, earlier)
	for _, key := range f.Settings.differing(earlier.Settings) {
		switch {
		case slices.Contains(f.FromEnvironment, key), slices.Contains(earlier.FromEnvironment, key):
			// What the file says of it is not in use on one side, so the two cannot be compared.
		case needsRestart(key):
			changes.NeedRestart = append(changes.NeedRestart, key)
		default:
			changes.Reloadable = append(changes.Reloadable, key)
		}
	}
	return changes
}

func (c *Changes) addClusters(now, earlier Fingerprint) {
	for _, cluster := range now.Clusters {
		before, existed := earlier.cluster(cluster.Name)
		if !existed {
			c.NewClusters = append(c.NewClusters, cluster.Name)
			c.Reloadable = append(c.Reloadable, "cluster "+cluster.Name+" (added)")
			continue
		}
		for _, key := range cluster.Settings.differing(before.Settings) {
			c.Reloadable = append(c.Reloadable, key+" of cluster "+cluster.Name)
		}
	}
	for _, cluster := range earlier.Clusters {
		if _, remains := now.cluster(cluster.Name); !remains {
			c.Reloadable = append(c.Reloadable, "cluster "+cluster.Name+" (removed)")
		}
	}
	sameName := func(a, b ClusterFingerprint) bool { return a.Name == b.Name }
	if len(c.Reloadable) == 0 && !slices.EqualFunc(now.Clusters, earlier.Clusters, sameName) {
		c.Reloadable = append(c.Reloadable, "the order of the clusters")
	}
}

// SameCluster reports whether both have a cluster of this name, with the same settings.
func (f Fingerprint) SameCluster(other Fingerprint, name string) bool {
	ours, weHaveIt := f.cluster(name)
	theirs, theyHaveIt := other.cluster(name)
	return weHaveIt && theyHaveIt && len(ours.Settings.differing(theirs.Settings)) == 0
}

func (f Fingerprint) cluster(name string) (ClusterFingerprint, bool) {
	for _, cluster := range f.Clusters {
		if cluster.Name == name {
			return cluster, true
		}
	}
	return ClusterFingerprint{}, false
}
