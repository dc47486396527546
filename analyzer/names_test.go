package analyzer

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestRunsOfOneJobMeet(t *testing.T) {
	for want, names := range map[string][]string{
		"daily_orders": {
			"daily_orders",
			"daily_orders_2026-12-24",
			"daily_orders_20261225",
			"daily_orders 2026/1/5 03:00",
			"daily_orders-2026-12-24T03:00:00+00:00",
			"daily_orders_20261225_031500",
			"daily_orders_2026122503",
			"daily_orders_1798187000",
			"daily_orders_1798187000210",
			"daily_orders [2026-12-24]",
			"2026-12-24_daily_orders",
			"daily_orders_8fd36661-8d34-4cb0-848b-3e6cc9ae8289",
			"daily_orders_12345678-1234-4321-8765-123456789012",
			"daily_orders_a1b2c3d",
			"daily_orders_e1234567ab",
			"daily_orders-x7Kq9ZpA",
			"daily_orders 24.12.2026",
			"daily_orders_2026-12",
			"daily_orders Thu Dec 24 03:00:00 UTC 2026",
			"daily_orders 24-Dec-2026",
			"daily_orders (Dec 24, 2026)",
			"daily_orders20261224",
			"daily_orders_2026-12-24_2026-12-25",
			" daily_orders\n",
			"daily_orders_261224",
			"daily_orders_20261224_1798187000",
			"daily_orders_job_1798187000210_0004",
			"daily_orders_2026-12-24_a1b2c3d4",
			"daily_orders_2026-12-24_12ab34cd",
			"daily_orders 12/24/26",
			"daily_orders_26-12-24",
			"daily_orders_Jan_31",
			"daily_orders-1Feb26",
			"daily_orders 2026-12-24 3:05 PM",
			"daily_orders 11am",
		},
		"rollup_15min":                    {"rollup_2026-12-24_15min", "rollup_20261225_15min"},
		"load_hour":                       {"load_2026-12-24_hour_03", "load_20261225_hour_17"},
		"load_year_month_day":             {"load_year_2026_month_12_day_24", "load_year_2027_month_1_day_3"},
		"report_v1_eu":                    {"report_v1_2026-12-24_eu", "report_v1_20261225_eu"},
		"load dt/hour":                    {"load dt=2026-12-24/hour=03", "load dt=2026-12-25/hour=17"},
		"insert overwrite t...x(Stage-3)": {"insert overwrite t...x(Stage-3)", "insert overwrite t...x (Stage-3)"},
		"insert into t...dt(Stage-1)": {
			"insert into t...dt='2026-12-24'(Stage-1)",
			"insert  into\nt...dt='2026-12-25' (Stage-1)",
		},
		"PigLatin:bf.pig": {"PigLatin:bf.pig", "PigLatin:bf_20261224.pig"},
		"wf_co_v3.extract_org_data (launcher)": {
			"oozie:launcher:T=shell:W=wf_co_v3:A=extract_org_data:ID=0002383-161115184801730-oozie-oozi-W",
			"oozie:launcher:T=shell:W=wf_co_v3:A=extract_org_data:ID=0000007-170101000000123-oozie-oozi-W",
		},
		"wf.load":        {"oozie:action:T=hive:W=wf:A=load:ID=0002383-161115184801730-oozie-oozi-W"},
		"categories.jar": {"categories.jar"},
		"distcp: backup": {"distcp: backup", "distcp: backup-20261224"},
		"streamjob.jar":  {"streamjob4837261849302718471.jar", "streamjob93.jar"},
		"wordcount/(1/2)": {
			"[8A1F3C0D9E2B4F67A5C1D3E9F0B2A4C6/0D9E2B4F67A5C1D3E9F0B2A4C68A1F3C] wordcount/(1/2)",
		},
		"Kylin_Fact_Distinct_Columns_sales_Step": {"Kylin_Fact_Distinct_Columns_sales_Step"},
		"sales.load": {
			"Airflow HiveOperator task for worker-1.sales.load.2026-12-24T00:00:00+00:00",
			"Airflow HiveOperator task for worker-7.sales.load.2026-12-25T00:00:00",
		},
		"sales.load(Stage-2)": {"Airflow HiveOperator task for w.sales.load.2026-12-25T00:00:00 (Stage-2)"},
	} {
		for _, name := range names {
			if got := (Naming{}).Normalize(name); got != want {
				t.Errorf("%q: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestNamesThatOnlyLookLikeIDsAreKept(t *testing.T) {
	for _, name := range []string{
		"report_v1", "report_v2", "top100", "Top10By7Days", "s3_to_hdfs", "q50", "tpcds_query_50", "shard_0042",
		"fleet-job-123",
		"ipv4to6", "base64decode", "sha256", "facade", "summary_2024x", "job_17", "decade2", "k8s2hdfs_sync", "2026-12-24",
		"retention_day_7", "window_hour_24", "s3h2v2", "k8s2s3v10", "app_10.11.12", "top_10_markets", "2amazon",
		"step1of3", "market_12", "Stage-1", "<!channel> *x* <http://a|b>", "日次集計",
	} {
		if got := (Naming{}).Normalize(name); got != name {
			t.Errorf("%q became %q", name, got)
		}
	}
}

func TestNormalizingTwiceChangesNothing(t *testing.T) {
	pieces := []string{
		"2026", "-", "_", "12", "24", "T", ":", "03", " ", "(", ")", "[", "]", "Stage-1", "(Stage-2)",
		"a1b2", "c3d4", "orders", "20261224",
		"oozie:launcher:T=x:W=", ":A=", ":ID=", "streamjob", ".jar", "Dec", "'", "hour=",
		"é", "\n", "\x00", "\xff", "Airflow HiveOperator task for h.",
		strings.Repeat("long name ", 12),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var name string
		for range random.IntN(12) {
			name += pieces[random.IntN(len(pieces))]
		}
		once := Naming{}.Normalize(name)
		if twice := (Naming{}).Normalize(once); twice != once || len(once) > maxNameBytes {
			t.Fatalf("%q became %q, then %q", name, once, twice)
		}
	}
}

func identified(naming Naming, job Job, properties Properties) *Job {
	if job.Engine == "" {
		job.Engine = MapReduce
	}
	job.Digest(properties)
	naming.Identify(&job)
	return &job
}

func TestWhatNamesAJob(t *testing.T) {
	airflow := Properties{
		"airflow.ctx.dag_id":    "sales",
		"airflow.ctx.task_id":   "load",
		"airflow.ctx.dag_email": "['Ana@example.com']",
	}
	for want, properties := range map[string]Properties{
		"mine_2026":      {"hjob.name": "mine_2026", "ebay.job.name": "old", "airflow.ctx.dag_id": "sales"},
		"old":            {"ebay.job.name": "old", "airflow.ctx.dag_id": "sales"},
		"tagged":         {"mapreduce.job.tags": "x,hjob.name=tagged"},
		"filled":         {"hjob.name": "${what}", "what": "filled"},
		"sales.load":     airflow,
		"older.load":     {"airflow.ctx.dag.dag_id": "older", "airflow.ctx.task.task_id": "load"},
		"proj.flow.step": {"azkaban.flow.projectname": "proj", "azkaban.flow.flowid": "flow", "azkaban.job.id": "step"},
		"oozie:etl.load": {"oozie.action.id": "0002383-161115184801730-oozie-oozi-W@load", "mapreduce.job.user.name": "etl"},
		"plain":          {"other": "x"},
	} {
		if got := identified(Naming{}, Job{Name: "plain_2026-12-24"}, properties).Series.Name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := identified(Naming{}, Job{}, airflow).Labels.Contacts; len(got) != 1 || got[0] != "ana@example.com" {
		t.Errorf("contacts: %q", got)
	}
	site := Naming{Patterns: []NamePattern{{regexp.MustCompile(`^tenant-\w+:`), "tenant:"}}}
	if got := site.Normalize("tenant-abc:export 2026-12-24"); got != "tenant:export" {
		t.Errorf("a site's pattern gave %q", got)
	}
}

func TestDifferentJobsStayApart(t *testing.T) {
	key := func(job Job, properties Properties) string {
		j := identified(Naming{}, job, properties)
		return j.Series.Name + "|" + j.Labels.Step
	}
	hive := func(stage, query string) string {
		return key(Job{Name: "q(" + stage + ")"}, Properties{"hjob.name": "script", "hive.query.string": query})
	}
	pig := func(alias string) string { return key(Job{Name: "PigLatin:a.pig"}, Properties{"pig.alias": alias}) }
	long := strings.Repeat("x", 300)
	for what, pair := range map[string][2]string{
		"Hive stages":      {key(Job{Name: "q(Stage-1)"}, nil), key(Job{Name: "q(Stage-2)"}, nil)},
		"stages of a name": {hive("Stage-1", "select 1"), hive("Stage-2", "select 1")},
		"queries":          {hive("Stage-1", "select a from t"), hive("Stage-1", "select b from t")},
		"Pig steps":        {pig("a,b"), pig("a,c")},
		"two users": {
			key(Job{Name: "streamjob1.jar", User: "ana"}, nil),
			key(Job{Name: "streamjob2.jar", User: "bo"}, nil),
		},
		"long names": {key(Job{Name: long + "a" + long}, nil), key(Job{Name: long + "b" + long}, nil)},
	} {
		if pair[0] == pair[1] {
			t.Errorf("%s meet as %q", what, pair[0])
		}
	}
	monday := hive("Stage-1", "select a from t_20261221 where dt='2026-12-21' and n in (1,2)")
	tuesday := hive("Stage-1", "SELECT a from t_20261222\nwhere dt='2026-12-22' and n in (3)")
	if monday != tuesday {
		t.Errorf("one query on two days: %q and %q", monday, tuesday)
	}
}

func TestWhatGetsNoBaseline(t *testing.T) {
	naming := Naming{LongLived: []string{"ingest-*"}}
	for why, job := range map[string]Job{
		"Tez session": {Engine: Tez, Name: "HIVE-8fd36661-8d34-4cb0-848b-3e6cc9ae8289"},
		"default":     {Engine: Spark, Name: "arrow-spark"},
		"long-lived":  {Engine: Spark, Name: "ingest-clicks"},
		"start of":    {Name: "cut", NameCut: true},
	} {
		if got := identified(naming, job, nil).Series.NoBaseline; !strings.Contains(got, why) {
			t.Errorf("%s: got %q", job.Name, got)
		}
	}
	named := Job{Engine: Spark, Name: "arrow-spark", Labels: Labels{Name: "mine"}}
	if got := identified(naming, named, nil).Series; got != (Series{Name: "mine"}) {
		t.Errorf("a named job: %+v", got)
	}
}
