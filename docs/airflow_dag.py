"""An Airflow DAG that names its jobs for hjob, and attaches hjob's diagnosis to a task that fails.

pipelines.md explains it. The workers need hjob on their PATH, and HJOB_CONFIG naming a file with the cluster.
"""

import logging
import re
import subprocess

from airflow.providers.apache.hive.operators.hive import HiveOperator
from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

LABELS = {
    "hjob.name": "{{ dag.dag_id }}.{{ task.task_id }}",
    "hjob.runid": "{{ run_id }}",
    "hjob.alert.email": "data-team@example.com",
}

# A Tez session runs many queries, so a query's own id comes before its application's.
ID_FORMS = [r"\bdag_\d{10,}_\d+_\d+", r"\bjob_\d{10,}_\d+", r"\bapplication_\d{10,}_\d+"]

# Without --fail-on's status 3 the task ends as the job did, so that an error of hjob's stops no pipeline.
RUN_AND_CHECK = """
output=$(mktemp) && trap 'rm "$output"' EXIT
hadoop jar /opt/orders/clean.jar Clean -D hjob.name="$NAME" -D hjob.runid="$RUN_ID" -D hjob.alert.email="$OWNER" \\
  2>&1 | tee "$output"
status=${PIPESTATUS[0]}
hjob diagnose "$(grep -o 'job_[0-9]*_[0-9]*' "$output" | tail -n 1)" --fail-on warning
if [ $? = 3 ]; then exit 3; fi
exit "$status"
"""


def last_job_id(output):
    for form in ID_FORMS:
        if ids := re.findall(form, output):
            return ids[-1]
    return None


def attach_diagnosis(context):
    """Write the diagnosis to the failed task's log, and to its XCom "hjob"."""
    # These operators put the client's output in their exception. If it has no id, hjob reads the text itself.
    output = str(context["exception"])
    hjob = subprocess.run(
        ["hjob", "diagnose", last_job_id(output) or "-"], input=output, capture_output=True, text=True, timeout=300
    )
    diagnosis = hjob.stdout or hjob.stderr
    logging.getLogger("airflow.task").error("hjob's diagnosis:\n%s", diagnosis)
    context["ti"].xcom_push(key="hjob", value=diagnosis)


with DAG("orders", schedule="@daily"):
    clean = BashOperator(
        task_id="clean",
        bash_command=RUN_AND_CHECK,
        # A run id is typed by whoever triggers the run, so it reaches the shell as a variable.
        env={"NAME": LABELS["hjob.name"], "RUN_ID": LABELS["hjob.runid"], "OWNER": LABELS["hjob.alert.email"]},
        append_env=True,
    )
    enrich = SparkSubmitOperator(
        task_id="enrich",
        application="/opt/orders/enrich.py",
        # In client mode the operator's exception has only the end of the output, without the application's id.
        deploy_mode="cluster",
        durable=False,
        # spark-submit drops a key that does not start with "spark.".
        conf={f"spark.{key}": value for key, value in LABELS.items()},
        on_failure_callback=attach_diagnosis,
    )
    check_amounts = HiveOperator(
        task_id="check_amounts",
        hql="SELECT count(*) FROM orders WHERE assert_true(amount < 990) IS NULL;",
        hiveconfs=dict(LABELS),
        on_failure_callback=attach_diagnosis,
    )
    clean >> [enrich, check_amounts]
