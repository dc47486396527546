package sparkplan

import (
	"strings"
	"testing"
)

func TestShape(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"strings and numbers", "SELECT a1 FROM t\n WHERE b = 'x' AND c > 1.5e3", "SELECT a1 FROM t WHERE b = ? AND c > ?"},
		{"list", `select a from t where b in (1, -2, "x")`, "select a from t where b in (?)"},
		{"escaped quote", `select 'it\'s secret', 'it''s secret' from t`, "select ? from t"},
		{"raw string", `select r'\' from t where a = 'secret'`, "select r? from t where a = ?"},
		{"string after a word", "select date'2024-01-01' from t", "select date? from t"},
		{"string cut short", "select a from t where b = 'secr", "select a from t where b = ?"},
		{"comments", "-- it's mine\n/* a /* b */ secret */ select 1 -- secret", "select ?"},
		{"comment that ends in a lone CR", "-- note\rselect 'a\nsecret' from t", "select ? from t"},
		{"comment mark in a string", "select '--', a from t", "select ?, a from t"},
		{"quote in a name", "select `it's` from t where a = 'secret'", "select it's from t where a = ?"},
		{"path as a table", "select * from csv.`s3a://key:pw@b/p`", "select * from ?"},
		{"setting", "SET my.key=swordfish", "SET my.key=?"},
		{"call site", "collect at Orders.scala:23", "collect at Orders.scala:23"},
		{"call site with a folder", "count at /tmp/container_1_01/job.py:7", "count at job.py:7"},
		{"prose", "Bob's step 3 for 2024-05-01", "Bob's step 3 for ?"},
		{"listing", "Listing leaf files for 90 paths:<br/>hdfs://a/b, ...", "Listing leaf files for 90 paths:"},
		{"stream", "\nid = 8d268dc2-bc9c-4be8-97a9-b135d2943028\nbatch = 2", "id = ? batch = 2"},
		{"long", "select " + strings.Repeat("é", 99), "select " + strings.Repeat("é", 52) + "…"},
		{"empty", "", ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := Shape(test.text); got != test.want {
				t.Errorf("Shape(%q) = %q, want %q", test.text, got, test.want)
			}
		})
	}
}

func TestShapeHidesALabelledSecretInProse(t *testing.T) {
	if got := Shape("load orders password=hunter2x9"); strings.Contains(got, "hunter2x9") {
		t.Errorf("Shape = %q", got)
	}
}
