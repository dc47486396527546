package commands

import (
	"testing"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/store"
)

func TestAQuestionWithAWishGetsAnAnswerAndAnOffer(t *testing.T) {
	const id = "job_1700000000000_0002"
	env := shop(t)
	wantReplies(t, env, ana, "", map[string][]string{
		id + " stop paging us":                      {"daily_orders failed", ": mute " + id + " 1d]"},
		"stop paging us about " + id:                {"daily_orders failed", "Nothing has changed yet"},
		id + " please kill it":                      {"daily_orders failed", "cannot kill"},
		"why did daily_orders fail? mute it for 2h": {"_0002", ": mute daily_orders 2h]"},
		"why did billing fail? and mute it":         {"more than one job", "!Mute"},
		"don't mute daily_orders, say why it broke": {"daily_orders failed", "![Unmute"},
		"job_1700000000000_0007 stop paging us":     {"!merger", "!Mute"},
	})
	wantReplies(t, env, terminal, "", map[string][]string{
		id + " stop paging us":     {"daily_orders failed", "hjob mute " + id + " 1d", "!/hjob"},
		"diagnose daily_orders.v2": {"no run is named", "!took that"},
		"kill " + id:               {"cannot kill", "!daily_orders failed"},
	})
	wantNoChange(t, env)
}

func TestOneWordIsSavedAsTypedAndTheNearNamesAreOffered(t *testing.T) {
	for typed, parts := range map[string][]string{
		"subscribe orders":          {"now gets alerts about orders.", `named "orders" yet`, ": subscribe daily_orders]"},
		"subscribe billing missing": {"missing alerts about billing.", ": subscribe billing_export missing]"},
		"mute daily 3d":             {"daily is muted", ": mute daily_orders 3d]", "!merger"},
		"claim billing":             {"now owns billing.", ": claim billing_export]", ": claim billing_import]"},
	} {
		env := shop(t)
		want(t, converse(t, env, ana, "", typed), parts...)
		saved := audienceOf(t, env)
		if len(saved.Subscriptions)+len(saved.Mutes)+len(saved.Claims) != 1 {
			t.Errorf("%s saved %+v", typed, saved)
		}
	}
}

func TestNoMoreAlertsEndsASubscriptionIfThereIsOne(t *testing.T) {
	const typed = "i don't want refunds alerts anymore"
	env := shop(t)
	want(t, converse(t, env, ana, "", typed), ": mute refunds 1d]")
	say(t, env, ana, "subscribe refunds")
	want(t, converse(t, env, ana, "", typed), ": unsubscribe refunds]")
	want(t, converse(t, env, ana, "", "no more refunds alerts for 2h"), ": mute refunds 2h]")
}

func TestAnUnknownNameOfOrdinaryWordsListsNothing(t *testing.T) {
	env := shop(t)
	update(t, env, func(tx *store.Tx) {
		tx.SaveAlert(alert.Alert{Key: "a", Kind: alert.Failed, Cluster: "prod", Name: "refunds", At: noon})
	})
	wantReplies(t, env, ana, "", map[string][]string{
		"alerts no such job":        {"no alerts about no such job"},
		"alerts end of month close": {"no alerts about end of month close"},
		"jobs no such job":          {"no running or recent jobs for no such job"},
		"alerts so far please":      {"The latest 1 alert"},
		"alerts that were not sent": {"The latest 1 alert"},
	})
}

func TestAPipedErrorGivesWayOnlyToASchedulersNotice(t *testing.T) {
	const heap = "\njava.lang.OutOfMemoryError: Java heap space"
	for text, isOfStoredRun := range map[string]bool{
		"Airflow alert: <TaskInstance: shop.billing_export [failed]>" + heap: true,
		"task billing_export" + heap:                                         false,
		"Airflow alert: Task: payroll" + heap:                                false,
	} {
		failed := &analyzer.Job{State: analyzer.Failed, Diagnostics: heap}
		request := Request{Verb: "diagnose", Caller: terminal, Piped: text, Jobs: []*analyzer.Job{failed}}
		result, err := shop(t).Run(t.Context(), request)
		must(t, err)
		if (result.Taken != "") != isOfStoredRun {
			t.Errorf("%q was taken as %q", text, result.Taken)
		}
	}
}
