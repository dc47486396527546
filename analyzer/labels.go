package analyzer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Labels are what a job's properties and YARN tags say about it.
type Labels struct {
	Name          string // hjob.name or ebay.job.name
	SchedulerName string // its place in Airflow, Oozie or Azkaban
	Step          string // which job of a script it is
	RunID         string
	Category      string
	Emails        []string // hjob.alert.email or ebay.alert.email
	Contacts      []string // the scheduler's owners: addresses, or names to look up
}

// scriptRun starts a run id that the job's tool made, and makes anew for a retry.
const scriptRun = "script:"

// ScheduledRun returns the run id if a retry would have the same one.
func (l Labels) ScheduledRun() string {
	if strings.HasPrefix(l.RunID, scriptRun) {
		return ""
	}
	return l.RunID
}

// or fills in the labels that l lacks.
func (l Labels) or(other Labels) Labels {
	l.Name = cmp.Or(l.Name, other.Name)
	l.SchedulerName = cmp.Or(l.SchedulerName, other.SchedulerName)
	l.Step = cmp.Or(l.Step, other.Step)
	l.RunID = cmp.Or(l.RunID, other.RunID)
	l.Category = cmp.Or(l.Category, other.Category)
	if l.Emails == nil {
		l.Emails = other.Emails
	}
	if l.Contacts == nil {
		l.Contacts = other.Contacts
	}
	return l
}

// Tag adds a YARN application's tags, such as "hjob.name=daily_orders", to its
// labels. A property wins over a tag, which YARN may have turned to lower case.
// Hive's tag "userid" names the owner.
func (j *Job) Tag(tags string) {
	p := Properties{}
	for tag := range strings.SplitSeq(tags, ",") {
		separator := strings.IndexAny(tag, "=:")
		if separator <= 0 {
			continue
		}
		key := strings.ToLower(strings.TrimSpace(tag[:separator]))
		value := tag[separator+1:]
		// A tag cannot hold a comma, so each address comes in a tag of its own.
		if strings.HasSuffix(key, ".email") && p[key] != "" {
			value = p[key] + "," + value
		}
		p[key] = value
	}
	j.Labels = j.Labels.or(p.ownLabels())
	j.ownedBy(p["userid"])
}

// ownLabels are those that the job's owner set for hjob, or for Eagle.
func (p Properties) ownLabels() Labels {
	return Labels{
		Name:     p.Get("hjob.name", "ebay.job.name"),
		RunID:    p.Get("hjob.runid", "ebay.job.runid"),
		Category: p.Get("hjob.category"),
		Emails:   emails(p.Get("hjob.alert.email", "ebay.alert.email")),
	}
}

// schedulerLabels are those of the scheduler that started the job. Without one, a script's jobs still share a run.
func (p Properties) schedulerLabels(jobName string) Labels {
	if labels, ok := p.airflowLabels(); ok {
		return labels
	}
	if labels, ok := p.azkabanLabels(); ok {
		return labels
	}
	if labels, ok := p.oozieLabels(jobName); ok {
		return labels
	}
	if script := p.Get("hive.query.id", "pig.script.id", "cascading.flow.id"); script != "" {
		return Labels{RunID: scriptRun + script}
	}
	return Labels{}
}

func (p Properties) airflowLabels() (Labels, bool) {
	dag := p.airflow("dag_id", "dag.dag_id")
	if dag == "" {
		return Labels{}, false
	}
	return Labels{
		SchedulerName: joinKnown(".", dag, p.airflow("task_id", "task.task_id")),
		RunID: p.airflow(
			"dag_run_id", "execution_date", "dag_run.execution_date", "task_instance.execution_date"),
		Contacts: airflowContacts(p.airflow("dag_email"), p.airflow("dag_owner")),
	}, true
}

// airflow returns the first of Airflow's context values that is set, in either of its spellings.
func (p Properties) airflow(names ...string) string {
	for _, name := range names {
		if value := p.Get("airflow.ctx."+name, "AIRFLOW_CTX_"+strings.ToUpper(name)); value != "" {
			return value
		}
	}
	return ""
}

func (p Properties) azkabanLabels() (Labels, bool) {
	flow := p.Get("azkaban.flow.flowid")
	if flow == "" {
		return Labels{}, false
	}
	return Labels{
		SchedulerName: joinKnown(".", p.Get("azkaban.flow.projectname"), flow, p.Get("azkaban.job.id")),
		RunID:         p.Get("azkaban.flow.execid"),
		Contacts:      emails(p.Get("failure.emails", "notify.emails")),
	}, true
}

func (p Properties) oozieLabels(jobName string) (Labels, bool) {
	run, action, _ := strings.Cut(p.Get("oozie.action.id"), "@")
	// Where Oozie named the job, that name is better: it always holds the workflow's.
	if _, namedByOozie := parseOozieName(jobName); action != "" && !namedByOozie {
		workflow := cmp.Or(p.Get("oozie.wf.name"), "oozie:"+p.Get("mapreduce.job.user.name"))
		return Labels{RunID: run, SchedulerName: workflow + "." + action}, true
	}
	run = cmp.Or(run, p.Get("oozie.job.id"))
	return Labels{RunID: run}, run != ""
}

var emailForm = regexp.MustCompile(`[^\s,;<>'"\[\]()@]+@[^\s,;<>'"\[\]()@]+`)

// emails picks the addresses out of a list in any notation, once each.
func emails(list string) []string {
	const mostAddresses = 20
	var found []string
	for _, address := range emailForm.FindAllString(strings.ToLower(list), mostAddresses) {
		address = strings.TrimPrefix(address, "mailto:")
		// In smtp://user:password@host, what looks like an address holds a password.
		isLogin := strings.Contains(address, "://")
		if !isLogin && !slices.Contains(found, address) {
			found = append(found, address)
		}
	}
	return found
}

// joinKnown joins the parts that are not empty.
func joinKnown(separator string, parts ...string) string {
	known := slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(known, separator)
}
