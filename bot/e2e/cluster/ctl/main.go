// Command ctl starts and stops the test cluster, and runs jobs on it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"github.com/hjob-project/hjob/bot/e2e/cluster"
)

var usage = "usage: ctl start | stop | job JOB [KEY=VALUE]... | hive <STATEMENTS | hdfs ARGUMENTS\n" +
	"MapReduce jobs: healthy hang skew spill burn fail\n" +
	"Spark jobs: spark-" + strings.Join(cluster.SparkPresets(), " spark-") + "\n" +
	"Hive queries: hive-" + strings.Join(cluster.HivePresets(), " hive-")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	root, err := cluster.Root()
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return errors.New(usage)
	}
	c, err := cluster.Attach(root)
	switch {
	case args[0] == "stop":
		return cluster.Stop(root)
	case args[0] == "start":
		if err != nil {
			fmt.Println("Starting Hadoop, with Spark and Hive. The first time, this also downloads about 620 MB.")
			if c, err = cluster.Start(ctx, root); err != nil {
				return err
			}
		}
		fmt.Println("ResourceManager      ", c.ResourceManager())
		fmt.Println("History server       ", c.HistoryServer())
		fmt.Println("Timeline server      ", c.TimelineServer())
		fmt.Println("Spark History Server ", c.SparkHistoryServer())
		fmt.Println("export HJOB_CONFIG=" + c.ConfigFile())
		return nil
	case err != nil:
		return err
	case args[0] == "hdfs":
		return c.HDFS(ctx, args[1:]...)
	case args[0] == "hive":
		client := c.Hive(ctx, "etl")
		client.Stdin = os.Stdin
		client.Stdout = os.Stdout
		client.Stderr = os.Stderr
		return client.Run()
	case args[0] == "job" && len(args) > 1:
		client, err := jobClient(ctx, c, args[1], args[2:])
		if err != nil {
			return err
		}
		client.Stdout = os.Stdout
		client.Stderr = os.Stderr
		return client.Run()
	}
	return errors.New(usage)
}

func jobClient(ctx context.Context, c *cluster.Cluster, job string, settings []string) (*exec.Cmd, error) {
	if preset, isSpark := strings.CutPrefix(job, "spark-"); isSpark {
		return c.Spark(ctx, preset, settings...)
	}
	if preset, isHive := strings.CutPrefix(job, "hive-"); isHive {
		return c.HiveJob(ctx, preset, settings...)
	}
	return c.Misbehave(ctx, job, settings...), nil
}
