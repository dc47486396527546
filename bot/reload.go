package bot

import (
	"context"
	"os"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/control"
)

// reloader replaces the server's generation. It has one goroutine, so reloads never overlap.
//
// A reload loses no alert and repeats none, for the reasons that a restart does not: an alert is decided in one
// transaction with the state that brought it, and a post that has begun is finished and recorded.
type reloader struct {
	*server
	stopWork      func()
	stopNextStore func()
}

// workAndReload runs the watchers and the outbox until ctx ends, with the latest configuration that was taken.
func (s *server) workAndReload(ctx context.Context) {
	r := &reloader{server: s, stopWork: s.work(ctx, s.current.Load()), stopNextStore: func() {}}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-s.process.Hangups:
			r.reload(ctx)
		}
	}
	r.stopNextStore()
	r.stopWork()
}

// reload takes all of the file, apart from what needs a restart, or none of it.
func (r *reloader) reload(ctx context.Context) {
	log := r.process.Log.WithField("file", r.config.Path)
	log.Info("got SIGHUP; reading the configuration again")
	next, err := r.readGeneration()
	if err != nil {
		r.noteRefused(err)
		log.WithError(err).Error("the configuration was not reloaded; the old one stays in force")
		return
	}
	file := next.config
	if logger, ok := r.process.Log.(*logrus.Logger); ok {
		file.SetUpLog(logger)
	}
	changes := next.fingerprint.ChangesSince(r.current.Load().fingerprint)
	if len(changes.Reloadable) > 0 {
		next.config = file.KeepFixed(r.config)
		next.fingerprint = next.config.Fingerprint()
		r.handOver(ctx, next)
	}
	r.noteTaken(len(changes.NeedRestart))
	r.answerAtNextStore(ctx, file.Store.Path)

	if len(changes.NeedRestart) > 0 {
		log.WithField("settings", strings.Join(changes.NeedRestart, ", ")).
			Warn("these settings need a restart, and keep their old values until then")
	}
	if len(changes.Reloadable) > 0 {
		log.WithField("changed", strings.Join(changes.Reloadable, ", ")).Info("reloaded the configuration")
	} else {
		log.Info("reloaded the configuration; nothing that is in force has changed")
	}
}

// readGeneration refuses any file that serve could not start with.
func (r *reloader) readGeneration() (*generation, error) {
	file, err := r.process.Reread()
	if err != nil {
		return nil, err
	}
	return r.newGeneration(file)
}

// handOver makes a generation the current one. Commands are answered throughout.
func (r *reloader) handOver(ctx context.Context, next *generation) {
	previous := r.current.Load()
	next.keepClients(previous)
	r.connect(next)
	r.app.Reconfigure(next.env) // first, so that a change of access does not wait for a slow post
	r.stopWork()
	r.outbox.Reconfigure(next.site, next.config.Watch.Suggestions)
	r.addWatchers(next, previous.watchers)
	r.current.Store(next)
	r.stopWork = r.work(ctx, next)
}

// noteTaken tells doctor and the metrics that the file has been read, and that the current generation matches it.
func (s *server) noteTaken(awaitingRestart int) {
	current := s.current.Load()
	now := current.env.Now()
	s.status.Store(&control.Status{
		PID:     os.Getpid(),
		Path:    config.Absolute(s.config.Path),
		ReadAt:  now,
		InForce: current.fingerprint,
	})
	s.figures.Reloaded.Set(1)
	s.figures.ReloadedAt.Set(float64(now.Unix()))
	s.figures.AwaitingRestart.Set(float64(awaitingRestart))
}

func (s *server) noteRefused(reason error) {
	status := s.Status()
	status.Refusal = reason.Error()
	s.status.Store(&status)
	s.figures.Reloaded.Set(0)
}

// answerAtNextStore lets doctor find this serve by a store.path that is not in force yet.
func (r *reloader) answerAtNextStore(ctx context.Context, storePath string) {
	r.stopNextStore()
	r.stopNextStore = func() {}
	hasSockets := r.process.Mount == nil
	if !hasSockets || config.Absolute(storePath) == config.Absolute(r.config.Store.Path) {
		return
	}
	socket, err := control.ListenAtNextStore(storePath)
	if err != nil {
		r.process.Log.WithError(err).Warn("hjob doctor will not find this serve by the new store.path")
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := serveHTTP(ctx, socket, control.StatusHandler(r.server), noReadTimeout); err != nil {
			r.process.Log.WithError(err).Warn("the socket beside the new store.path failed")
		}
	}()
	r.stopNextStore = func() {
		cancel()
		<-ended
	}
}
