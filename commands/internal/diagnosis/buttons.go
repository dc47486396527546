package diagnosis

import (
	"github.com/hjob-project/hjob/commands/internal/buttons"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// buttons leads with what explains the job's trouble: its log, the jobs in its way, or its usual run.
func (w *writer) buttons() []reply.Button {
	id := w.Job.DisplayID()
	name := w.Job.Series.Name
	log := buttons.Log(id)
	topJobs := buttons.TopJobs(w.Job.Cluster, w.Job.Queue)
	whySlower := buttons.WhySlower(id)
	details := buttons.Details(id)
	history := buttons.History(id)
	subscribe := buttons.Subscribe(name)
	share := buttons.Share(id)

	waitsForRoom := w.Hold != nil && w.Hold.Kind.Crowded() && !w.hasLog()
	// A comparison adds little to a log or a full queue, so it then waits for the details.
	hasBetterLead := (w.hasLog() || waitsForRoom) && !w.view.Details

	var offer buttons.Offer
	offer.Add(w.hasLog(), log)
	offer.Add(waitsForRoom, topJobs)
	offer.Add(w.slowerThanUsual() && !hasBetterLead, whySlower)
	offer.Add(!w.view.Details, details)
	offer.Add(len(w.History) > 0, history)
	offer.Add(w.Job.Series.NoBaseline == "", subscribe, buttons.MuteDay(name), buttons.MuteWeek(name))
	offer.Add(w.view.Shareable, share)
	offer.Add(w.Link != "", buttons.OpenInHadoop(w.Link))
	if len(w.Findings) > 0 {
		offer = append(offer, buttons.NotUseful(w.Findings[0].Rule, id))
	}
	all := offer.Showing(log, topJobs, whySlower, details, history, share, subscribe)

	// A choice between jobs is never hidden in the menu.
	if running := w.runningSibling(); running != nil {
		all = append(all, buttons.NamedDetails(words.Title(running), running.DisplayID()))
	}
	return all
}

// slowerThanUsual is true from a tenth over the usual time, below which a comparison would show only noise.
func (w *writer) slowerThanUsual() bool {
	usual, known := w.usual()
	duration, _ := w.Job.Duration(w.Now)
	return known && duration > usual+usual/10
}
