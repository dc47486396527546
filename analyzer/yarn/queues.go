package yarn

import (
	"context"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

type metricsReply struct {
	// With node labels, these count only the nodes that have none.
	TotalMB, AvailableMB, AllocatedMB integer
	// These count all the nodes, in the versions that have them.
	TotalClusterResourcesAcrossPartition resources
	TotalUsedResourcesAcrossPartition    resources

	ActiveNodes                                 *integer
	UnhealthyNodes, LostNodes                   integer
	AppsRunning, AppsPending, ContainersPending integer
}

func (m metricsReply) complete() bool { return m != metricsReply{} }

func (m metricsReply) activeNodes() int {
	if m.ActiveNodes == nil {
		return 0
	}
	return m.ActiveNodes.count()
}

// Queues returns the load of each leaf queue, and the state of the nodes.
func (c *Client) Queues(ctx context.Context) ([]analyzer.QueueLoad, analyzer.NodeHealth, error) {
	return c.errand(listRequests).queues(ctx)
}

func (e *errand) queues(ctx context.Context) ([]analyzer.QueueLoad, analyzer.NodeHealth, error) {
	metrics, err := e.metrics(ctx)
	if err != nil {
		return nil, analyzer.NodeHealth{}, err
	}
	scheduler, err := e.scheduler(ctx)
	if err != nil {
		return nil, analyzer.NodeHealth{}, err
	}
	memory, err := e.clusterMemory(ctx, metrics, scheduler)
	if err != nil {
		return nil, analyzer.NodeHealth{}, err
	}
	nodes := analyzer.NodeHealth{
		Active:    metrics.activeNodes(),
		Unhealthy: metrics.UnhealthyNodes.count(),
		Lost:      metrics.LostNodes.count(),
		TotalMiB:  memory.total,
		FreeMiB:   memory.free,
	}
	if nodes.Active == 0 && nodes.Unhealthy > 0 {
		nodes.Report = e.healthReport(ctx)
	}
	return scheduler.loads(metrics, memory), nodes, nil
}

func (e *errand) metrics(ctx context.Context) (metricsReply, error) {
	var metrics metricsReply
	err := e.fromManager(ctx, "/metrics", object("clusterMetrics", &metrics))
	return metrics, err
}

func (e *errand) scheduler(ctx context.Context) (schedulerReply, error) {
	var scheduler schedulerReply
	err := e.fromManager(ctx, "/scheduler", object("scheduler", &scheduler))
	if err == nil {
		e.paths.learn(scheduler.leaves())
	}
	return scheduler, err
}

// clusterMemory returns the memory of all the nodes, with or without labels.
func (e *errand) clusterMemory(ctx context.Context, metrics metricsReply, scheduler schedulerReply) (pool, error) {
	counted := pool{total: int64(metrics.TotalMB), free: int64(metrics.AvailableMB)}
	whole := int64(metrics.TotalClusterResourcesAcrossPartition.Memory)
	leavesNodesOut := metrics.activeNodes() > 0 && (counted.total == 0 || scheduler.hasLabels())
	switch {
	case whole > counted.total:
		return pool{total: whole, free: whole - int64(metrics.TotalUsedResourcesAcrossPartition.Memory)}, nil
	case whole == 0 && leavesNodesOut:
		return e.memoryOfNodes(ctx)
	}
	return counted, nil
}

type nodeReply struct {
	State, NodeHostName, HealthReport text
	UsedMemoryMB, AvailMemoryMB       integer
}

// eachNode visits the nodes in one state. It tests each one itself, because a gateway may drop the query.
func eachNode(body *jsonstream.Reader, state text, visit func(*nodeReply)) error {
	return listReply(body, "nodes", "node", func(node *nodeReply) error {
		if *node == (nodeReply{}) {
			return jsonstream.ErrBadRow
		}
		if node.State == state || node.State == "" {
			visit(node)
		}
		return nil
	})
}

func (e *errand) memoryOfNodes(ctx context.Context) (pool, error) {
	var memory pool
	sum := func(body *jsonstream.Reader) error {
		memory = pool{}
		return eachNode(body, "RUNNING", func(node *nodeReply) {
			memory.total += int64(node.UsedMemoryMB + node.AvailMemoryMB)
			memory.free += int64(node.AvailMemoryMB)
		})
	}
	isEmpty := func() bool { return memory.total == 0 }
	err := e.fromManager(ctx, "/nodes?states=RUNNING", notEmpty(sum, isEmpty))
	return memory, err
}

// healthReport returns why one node is unhealthy, or nothing. It is only a detail: the counts stand without it.
func (e *errand) healthReport(ctx context.Context) string {
	const longestReport = 300
	report := ""
	_ = e.fromManager(ctx, "/nodes?states=UNHEALTHY", func(body *jsonstream.Reader) error {
		return eachNode(body, "UNHEALTHY", func(node *nodeReply) {
			if report == "" && node.HealthReport != "" {
				report = quoted(string(node.NodeHostName+": "+node.HealthReport), longestReport)
			}
		})
	})
	return report
}
