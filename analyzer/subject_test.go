package analyzer

import (
	"strings"
	"testing"
)

func TestANameThatIsNoQueryStaysAsItIs(t *testing.T) {
	for _, name := range []string{
		"", "daily_orders", "select best offers", "selected_from orders", "insert_orders", "create table stats",
		"update prices", "from kafka to hdfs", "with love", "job_1_0001",
	} {
		if got := Subject(name); got != name {
			t.Errorf("Subject(%q) = %q", name, got)
		}
	}
}

func TestAQuerysTextIsQuotedAndShortened(t *testing.T) {
	const long = "select region, sum(amount) from orders join customers using (id) "
	tests := []struct{ name, want string }{
		{name: "select count(*) from visits", want: "select count(*) from visits"},
		{name: "INSERT OVERWRITE TABLE t SEL...a(Stage-1)", want: "INSERT OVERWRITE TABLE t SEL...a(Stage-1)"},
		{name: "with t as (select # from u) select * from t", want: "with t as (select # from u) select * from t"},
		{name: long + "where refund is null", want: "select region, sum(amount) from … where refund is null"},
		{name: long + "group by region (Stage-2)", want: "select region, sum(amount) from … by region (Stage-2)"},
		{name: long + "where … ~ghijkl", want: "select region, sum(amount) from … ~ghijkl"},
		{name: "select a from " + strings.Repeat("é", 40), want: "select a from éééééééééééé…ééééééééé"},
	}
	for _, test := range tests {
		if got, want := Subject(test.name), `The query "`+test.want+`"`; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
