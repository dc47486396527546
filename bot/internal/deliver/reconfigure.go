package deliver

import (
	"github.com/hjob-project/hjob/bot/internal/schedule"
	"github.com/hjob-project/hjob/bot/internal/site"
)

// Reconfigure is for the time between one Run and the next. The site must have the same store.
// What is waiting stays in its line, with its recipient and its time to be tried again.
func (d *Deliverer) Reconfigure(at *site.Site, suggestions schedule.Schedule) {
	d.mu.Lock() // a scrape of the metrics can come at any time
	defer d.mu.Unlock()
	d.site = at
	d.suggestions = suggestions
}
