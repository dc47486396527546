package intent

import "testing"

// The notices are model-written, after each scheduler's usual form.
func TestReadNotice(t *testing.T) {
	names := siteWith(append([]string{"report", "etl", "PAYROLL-D01"}, jobNames...)...).Names
	for text, want := range map[string]string{
		":red_circle: Task Failed.\n*Task*: daily_orders\n*Dag*: sales\n*Execution Time*: 2026-03-03": "daily_orders",
		"*Dag*: `etl`\n*Task*: `load_customers`\n*Owner*: orders":                                     "etl.load_customers",
		"Airflow alert: <TaskInstance: etl.load_products scheduled__2026-03-03T00:00:00 [failed]>":    "etl.load_products",
		"Airflow alert: <TaskInstance: sales.daily_orders 2026-03-03T00:00:00+00:00 [failed]>":        "daily_orders",
		"http://airflow/log?dag_id=etl&task_id=load_customers&execution_date=2026-03-03":              "etl.load_customers",
		"http://airflow/dags/etl/runs/scheduled__2026-03-03/tasks/load_products":                      "etl.load_products",
		"DAG\nsales\nTask\nbilling_export\nState\nfailed":                                             "billing_export",
		"SLA miss on DAG=weekly_churn":                                                                "weekly_churn",
		"Task: report\nState: failed":                                                                 "report",
		"Oozie workflow fraud-wf (0000012-170613155404423-oozie-oozi-W) KILLED at action [score]":     "fraud-wf/score",
		"OOZIE - SLA END_MISS (AppName=fraud-wf, JobID=0000012-170613155404423-oozie-oozi-W)":         "fraud-wf/score",
		"Execution 8812 of flow 'clickstream_sessions' of project orders failed":                      "clickstream_sessions",
		"Control-M alert: JOBNAME=payroll_d01 APPLICATION=FIN NODEID=h7 Ended not OK":                 "PAYROLL-D01",
		"Job Nightly Sales Rollup ended NOTOK, order id 0a3f1":                                        "Nightly Sales Rollup",
		"Cron <etl@edge1> /opt/jobs/billing_import.sh --date 2026-03-03\nexit status 1":               "billing_import",
		"Subject: Cron <ana@edge1> hive -f /home/ana/daily_orders.hql >> /var/log/orders.log":         "daily_orders",
		"daily_orders_20260303 exited with 1":                                                         "daily_orders",
		"orders is late again":                                                                        "orders",
		"Dag: fraud-wf\nTask: notify":                                                                 "?fraud-wf/score",
		"Here is the report that you asked for":                                                       "",
		"Task: nonesuch\nHost: orders\nQueue: etl":                                                    "",
		"Task: secret_merger": "",

		"billing_export and billing_import both failed": "billing_export,billing_import",
	} {
		if got := describeJob(ReadNotice(text, names).Job, ""); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
