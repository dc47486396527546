package sparkplan

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// fewestFiles is the least for which a scan or a write is of interest.
const fewestFiles = 10

// walk makes the operators of one query's final plan.
type walk struct {
	*values
	kept *shortlist
	// last is the query's last stage, which is the one that writes.
	last []ranStage
	// seen holds the exchanges that were visited. A plan repeats one wherever it is reused.
	seen map[int64]bool
	// reused holds those that more than one node reads.
	reused map[int64]bool
}

// identity tells exchanges apart. It is 0 for one without metrics.
func (n *node) identity() int64 {
	if n == nil || len(n.metrics) == 0 {
		return 0
	}
	return n.metrics[0].accumulator + 1
}

func (w *walk) query(root *node) {
	root.each(func(n *node) {
		if n.role == reuse {
			w.reused[n.input().identity()] = true
		}
	})
	w.visit(root, w.last)
}

// visit is given the stages that ran n's parent. Many nodes measure nothing, and are known to run with it.
func (w *walk) visit(n *node, stages []ranStage) {
	isExchange := n.role == shuffle || n.role == broadcast
	if isExchange && n.numbered {
		w.kept.add(analyzer.Operator{Kind: analyzer.RepartitionOperator, Name: n.name}, stages)
	}
	if isExchange {
		if n.identity() != 0 && w.seen[n.identity()] {
			return
		}
		w.seen[n.identity()] = true
		stages = nil
	}
	if own := w.stagesOf(n); own != nil {
		stages = own
	}
	w.keep(n, stages)
	for _, child := range n.children {
		w.visit(child, stages)
	}
}

// stagesOf returns the stages in which a node measured something. For a shuffle, those that wrote it.
func (w *walk) stagesOf(n *node) []ranStage {
	for _, f := range []figure{dataSize, outputRows, sortMillis, codegenMillis, taskCommitMillis} {
		if stages := w.of(n, f).stages; len(stages) > 0 {
			return stages
		}
	}
	return nil
}

func (w *walk) keep(n *node, stages []ranStage) {
	operator := analyzer.Operator{Name: n.name}
	switch n.role {
	case scan:
		w.keepFiles(analyzer.ScanOperator, n, stages)
		return
	case write:
		w.keepFiles(analyzer.WriteOperator, n, stages)
		return
	case shuffledJoin, broadcastJoin, loopJoin, crossJoin:
		w.keepJoin(n, stages)
		return
	case window:
		operator.Kind = analyzer.WindowOperator
	case coalesce:
		operator.Kind = analyzer.RepartitionOperator
	case aggregate:
		source := n.input().beneath(wrapper, sorter, reuse)
		if source == nil || source.role != shuffle {
			return
		}
		operator.Kind = analyzer.AggregateOperator
	default:
		return
	}
	w.kept.add(operator, stages)
}

func (w *walk) keepFiles(kind analyzer.OperatorKind, n *node, stages []ranStage) {
	operator := analyzer.Operator{
		Kind:       kind,
		Name:       n.name,
		Files:      w.of(n, fileCount).total,
		Bytes:      w.of(n, fileBytes).total,
		Rows:       w.rowsOut(n),
		Folders:    w.of(n, folderCount).total,
		DriverTime: w.millis(n, driverMillis),
		TaskTime:   w.millis(n, scanMillis) + w.millis(n, taskCommitMillis),
	}
	if operator.Files >= fewestFiles {
		w.kept.add(operator, stages)
	}
}

func (w *walk) keepJoin(n *node, stages []ranStage) {
	lacksSide := len(n.children) < len(n.mayBroadcast)
	if lacksSide {
		return
	}
	join := analyzer.Operator{
		Kind:   analyzer.JoinOperator,
		Name:   n.name,
		Rows:   w.rowsOut(n),
		NoKeys: n.role == loopJoin || n.role == crossJoin,
	}
	for i, may := range n.mayBroadcast {
		side := w.side(n.children[i])
		side.MayBroadcast = may
		if n.role == crossJoin {
			side.Rows = 0 // it reads each side once for every partition of the other
		}
		join.Sides = append(join.Sides, side)
		join.TaskTime += w.sortingAndWaiting(n.children[i])
	}
	multiplies := join.Rows > join.Sides[0].Rows+join.Sides[1].Rows
	if n.role == shuffledJoin || join.NoKeys || multiplies {
		w.kept.add(join, stages)
	}
	for i, side := range join.Sides {
		if exchange := n.children[i].beneath(wrapper); exchange != nil && exchange.role == broadcast {
			w.kept.add(analyzer.Operator{
				Kind:       analyzer.BroadcastOperator,
				Name:       exchange.name,
				Bytes:      side.Bytes,
				Rows:       side.Rows,
				DriverTime: w.millis(exchange, driverMillis),
				Sides:      []analyzer.JoinSide{join.Sides[1-i]},
				NoKeys:     join.NoKeys,
			}, stages)
		}
	}
}

func (w *walk) side(top *node) analyzer.JoinSide {
	side := analyzer.JoinSide{Rows: w.rowsInto(top)}
	exchange := top.beneath(wrapper, sorter, reuse)
	if exchange == nil || (exchange.role != shuffle && exchange.role != broadcast) {
		return side
	}
	size := w.of(exchange, dataSize)
	side.Bytes = size.total
	side.Source = w.source(exchange.input())
	isForJoinAlone := exchange.role == shuffle && !exchange.byCode && !w.reused[exchange.identity()]
	if isForJoinAlone && len(size.stages) > 0 {
		side.Shuffler = size.stages[0].id
		side.WriteTime = time.Duration(w.of(exchange, shuffleWriteNanos).total)
	}
	return side
}

// rowsInto is the number of rows that a node gives its parent, or 0 if that is not known.
func (w *walk) rowsInto(n *node) int64 {
	for n != nil {
		if rows := max(w.rowsOut(n), w.of(n, shuffledRows).total); rows > 0 {
			return rows
		}
		switch n.role {
		case wrapper, mapper, sorter, window, reuse, shuffle, broadcast, coalesce:
			n = n.input()
		default:
			return 0
		}
	}
	return 0
}

// source is the size from which the planner estimates a node, or 0. Without column statistics a filter or an
// aggregation does not lower that estimate, and a join makes it the product of its sides'.
func (w *walk) source(n *node) int64 {
	const bytesPerNumber = 8
	leaf := n.beneath(wrapper, mapper, reducer, sorter, aggregate, shuffle, reuse, coalesce)
	switch {
	case leaf == nil:
		return 0
	case leaf.role == numberRange:
		return bytesPerNumber * w.rowsOut(leaf)
	case leaf.role == scan:
		return w.of(leaf, fileBytes).total
	}
	return 0
}

func (w *walk) sortingAndWaiting(top *node) time.Duration {
	sorting := w.millis(top.beneath(wrapper), sortMillis)
	waiting := w.millis(top.beneath(wrapper, sorter), fetchWaitMillis)
	return sorting + waiting
}
