package sqlshape

import "slices"

// shuffles counts the steps that each take a shuffle of their own, unless Hive can merge them.
func shuffles(tokens []string) int {
	// A window's ORDER BY is part of the window's shuffle.
	tokens = outside(tokens, func(at int) bool { return at > 0 && tokens[at-1] == "over" })
	count := 0
	for at, token := range tokens {
		previous := ""
		if at > 0 {
			previous = tokens[at-1]
		}
		ordersRows := token == "by" && slices.Contains([]string{"group", "order", "distribute", "cluster"}, previous)
		dropsRepeats := token == "distinct" && previous == "select"
		if ordersRows || dropsRepeats || token == "join" || token == "over" {
			count++
		}
	}
	if aggregatesAll(withoutSubqueries(tokens)) {
		count++
	}
	return count
}

// readsOneTable cannot tell a table from a view.
func readsOneTable(tokens []string) bool {
	tables := 0
	inFrom := []bool{false} // for each open bracket
	for at, token := range tokens {
		depth := len(inFrom) - 1
		switch token {
		case "(":
			inFrom = append(inFrom, false)
		case ")":
			inFrom = inFrom[:max(depth, 1)]
		case "from":
			inFrom[depth] = true
			if at+1 < len(tokens) && tokens[at+1] != "(" {
				tables++
			}
		case "select", "where", "by", "limit":
			inFrom[depth] = false
		case "join":
			return false
		case ",":
			if inFrom[depth] {
				return false
			}
		}
	}
	return tables == 1
}
