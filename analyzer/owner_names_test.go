package analyzer

import (
	"slices"
	"testing"
)

func TestAirflowsOwnersAreAddressesOrNames(t *testing.T) {
	cases := []struct {
		email, owner string
		want         []string
	}{
		{owner: "bob", want: []string{"bob"}},
		{owner: " Bob ", want: []string{"bob"}},
		{owner: "@bob", want: []string{"bob"}},
		{owner: "bob, Ana.Lee;bob", want: []string{"bob", "ana.lee"}},
		{owner: "['bob', \"ana\"]", want: []string{"bob", "ana"}},
		{owner: "Data Platform", want: []string{"data platform"}},
		{owner: "airflow"},
		{owner: "Airflow"},
		{owner: "None"},
		{owner: "airflow, bob", want: []string{"bob"}},
		{owner: "Bob@Example.com,ana", want: []string{"bob@example.com", "ana"}},
		{owner: "Smith, Bob <bob@example.com>", want: []string{"bob@example.com"}},
		{email: "team@example.com", owner: "bob", want: []string{"team@example.com", "bob"}},
		{email: "team"},
		{owner: "smtp://bob:secret@mail"},
		{owner: "password=secret"},
		{owner: "{{ params.owner }}"},
	}
	for _, c := range cases {
		labels, _ := Properties{
			"airflow.ctx.dag_id":    "sales",
			"airflow.ctx.dag_email": c.email,
			"AIRFLOW_CTX_DAG_OWNER": c.owner,
		}.airflowLabels()
		if !slices.Equal(labels.Contacts, c.want) {
			t.Errorf("email %q and owner %q give %q, want %q", c.email, c.owner, labels.Contacts, c.want)
		}
	}
}
