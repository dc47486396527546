package explain

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestCostsThatCannotWorkAreNamed(t *testing.T) {
	tests := []struct {
		costs Costs
		want  string
	}{
		{Costs{}, "<nil>"},
		{Costs{GiBHour: 0.005}, "<nil>"},
		{Costs{CoreHour: 4, Currency: "₹"}, "<nil>"},
		{Costs{GiBHour: -1}, "costs.gib_hour is -1;"},
		{Costs{CoreHour: math.NaN()}, "costs.core_hour is NaN;"},
		{Costs{CoreHour: math.Inf(1)}, "costs.core_hour is +Inf;"},
		{Costs{Currency: "0.04 USD"}, "costs.currency"},
		{Costs{Currency: "US\nD"}, "costs.currency"},
		{Costs{Currency: strings.Repeat("dollars", 9)}, "costs.currency"},
	}
	for _, test := range tests {
		if got := fmt.Sprint(test.costs.Check()); !strings.HasPrefix(got, test.want) {
			t.Errorf("%+v: %s", test.costs, got)
		}
	}
}
