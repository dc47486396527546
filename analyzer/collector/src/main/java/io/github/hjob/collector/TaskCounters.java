package io.github.hjob.collector;

import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;

/**
 * Writes a task's figures to its counters, if the job has room for them.
 *
 * <p>Hadoop's limits apply to the counters of all tasks together, and a task sees only its own. So
 * maps and reducers each get half, and a task that has more than its half is "crowded".
 * A crowded task records nothing, and keeps the other phase from passing the limit if it can.
 */
final class TaskCounters {
  static final String GROUP = "hjob";
  private static final int COUNTERS_PER_JOB = 6;
  private static final String SHUFFLE_ERRORS = "Shuffle Errors";
  private static final String CROWDED_MARK = "hjob-crowded-counters";

  /** Hadoop's limits ignore the first three, and room for ours is set aside. */
  private static final List<String> UNCOUNTED_GROUPS =
      Arrays.asList(
          TaskCounter.class.getName(),
          JobCounter.class.getName(),
          FileSystemCounter.class.getName(),
          GROUP);

  private final boolean isMap;
  private final Configuration conf;
  private final Counters counters;

  TaskCounters(Task task) throws ReflectiveOperationException {
    isMap = task.isMapTask();
    conf = task.getConf();
    counters = TaskInternals.countersOf(task);
  }

  void add(Averages averages) throws IOException {
    if (isCrowded() || (!isMap && mapsWereCrowded())) {
      Log.warn("recording nothing, since the job may be near its limit of counters");
      if (isMap) {
        warnReducers();
      } else {
        makeRoomForMaps();
      }
      return;
    }
    long samples = averages.samples();
    increment("SAMPLES", samples);
    increment("CPU_MILLICORES", Math.round(averages.millicores() * samples));
    increment("MEMORY_KIB", Math.round(averages.memoryKib() * samples));
  }

  /** Bypasses the reporter, whose incrCounter also reports progress. */
  private void increment(String figure, long amount) {
    counters.findCounter(GROUP, (isMap ? "HJOB_MAP_" : "HJOB_REDUCE_") + figure).increment(amount);
  }

  private boolean isCrowded() {
    int groups = 0;
    int names = 0;
    for (Counters.Group group : counters) {
      if (!UNCOUNTED_GROUPS.contains(group.getName())) {
        groups++;
        names += group.size();
      }
    }
    int maxNames = limit(MRJobConfig.COUNTERS_MAX_KEY, MRJobConfig.COUNTERS_MAX_DEFAULT);
    int maxGroups =
        limit(MRJobConfig.COUNTER_GROUPS_MAX_KEY, MRJobConfig.COUNTER_GROUPS_MAX_DEFAULT);
    // The other phase may have as many again, and the collector adds one group of its own.
    boolean tooManyNames = 2 * names + COUNTERS_PER_JOB > maxNames;
    boolean tooManyGroups = 2 * groups + 1 > maxGroups;
    return tooManyNames || tooManyGroups;
  }

  /** A job can raise a limit for its tasks, but its application master keeps the cluster's. */
  private int limit(String key, int byDefault) {
    int ofJob = conf.getInt(key, byDefault);
    return ofJob <= byDefault ? ofJob : Math.min(ofJob, new JobConf().getInt(key, byDefault));
  }

  private void warnReducers() throws IOException {
    Path mark = crowdedMark();
    if (mark != null) {
      // Unlike a file, a folder can be made by many maps at once.
      mark.getFileSystem(conf).mkdirs(mark);
    }
  }

  private boolean mapsWereCrowded() throws IOException {
    Path mark = crowdedMark();
    return mark != null && mark.getFileSystem(conf).exists(mark);
  }

  /** Lies in the job's staging folder, which Hadoop deletes when the job ends. */
  private Path crowdedMark() {
    String staging = conf.get(MRJobConfig.MAPREDUCE_JOB_DIR);
    return staging == null ? null : new Path(staging, CROWDED_MARK);
  }

  /**
   * Maps that have finished cannot take their three counters back. Leaving out Hadoop's six counts
   * of shuffle errors makes up for them, and loses nothing when all are zero.
   */
  private void makeRoomForMaps() {
    // Hadoop holds this lock while it sends the counters.
    synchronized (counters) {
      for (Iterator<Counters.Group> groups = counters.iterator(); groups.hasNext(); ) {
        Counters.Group group = groups.next();
        if (group.getName().equals(SHUFFLE_ERRORS) && isAllZero(group)) {
          groups.remove();
        }
      }
    }
  }

  private static boolean isAllZero(Counters.Group group) {
    for (Counters.Counter counter : group) {
      if (counter.getValue() != 0) {
        return false;
      }
    }
    return true;
  }
}
