package analyzer

import "testing"

func TestAHoldGivesItsTasksIDOnce(t *testing.T) {
	tests := map[string]struct {
		hold Hold
		want string
	}{
		"the summary has its number": {
			hold: Hold{Summary: "it is waiting for map 39 on node7", Task: "task_1_0001_m_000039", Host: "node7"},
			want: "The task to look at is task_1_0001_m_000039 on node7.",
		},
		"its host is not known": {
			hold: Hold{Summary: "it is computing", Task: "task_1_0001_r_000002"},
			want: "The task to look at is task_1_0001_r_000002.",
		},
		"the summary has its id": {hold: Hold{Summary: "task 3 in stage 1 has run for 20m", Task: "task 3 in stage 1"}},
		"there is no task":       {hold: Hold{Summary: "its attempts keep failing", Host: "node7"}},
	}
	for name, test := range tests {
		if got := test.hold.TaskSentence(); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
