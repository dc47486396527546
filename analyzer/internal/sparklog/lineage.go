package sparklog

import "slices"

// lineage follows a stage's RDDs, since from Spark 2 on nothing else tells a read of the cache from one of storage.
type lineage struct {
	cachedBy map[int64]int64 // an RDD's id -> the id of the stage that filled its cache
}

// origins says where a stage's data comes from.
type origins struct {
	result    int64   // the id of its last RDD
	shuffled  []int64 // the ids of the last RDDs of the stages whose output it reads
	cachers   []int64 // the ids of the stages whose cache it reads
	onlyCache bool    // it reads a cache, and nothing from storage
}

// maxParents bounds what is kept of a stage's origins.
const maxParents = 64

// trace walks back from a stage's last RDD, as far as a full cache or a shuffle. It notes the caches that it fills.
func (l *lineage) trace(info *stageInfo) origins {
	if len(info.rdds) == 0 {
		return origins{result: none}
	}
	unvisited := make(map[int64]*rddInfo, len(info.rdds))
	own := make(map[int64]bool, len(info.rdds))
	last := &info.rdds[0]
	for i := range info.rdds {
		rdd := &info.rdds[i]
		unvisited[rdd.id] = rdd
		own[rdd.id] = true
	}
	// An action such as take runs a few partitions, and leaves the cache of the others empty.
	runsAllPartitions := info.tasks >= last.partitions

	found := origins{result: last.id}
	readsStorage := false
	for queue := []int64{last.id}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		rdd := unvisited[id]
		delete(unvisited, id)
		cacher, isFilled := l.cachedBy[id]
		switch {
		case !own[id]:
			found.shuffled = addOnce(found.shuffled, id)
		case rdd == nil: // it has been visited
		case rdd.cached && isFilled && cacher != info.id:
			found.cachers = addOnce(found.cachers, cacher)
		default:
			if rdd.cached && runsAllPartitions {
				put(l.cachedBy, id, info.id)
			}
			readsStorage = readsStorage || (len(rdd.parents) == 0 && !rdd.inDriver)
			queue = append(queue, rdd.parents...)
		}
	}
	found.onlyCache = len(found.cachers) > 0 && !readsStorage
	return found
}

func addOnce(ids []int64, id int64) []int64 {
	if len(ids) >= maxParents || slices.Contains(ids, id) {
		return ids
	}
	return append(ids, id)
}
