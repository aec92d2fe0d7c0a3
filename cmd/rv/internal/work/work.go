package work

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/cmd/rv/internal/role"
	"github.com/rvbus/rvbus/cmd/rv/internal/session"
	"github.com/rvbus/rvbus/cmd/rv/internal/show"
)

// printing is how long a member that only prints may take to drain.
const printing = 2 * time.Second

// Config describes the member.
type Config struct {
	Queue  string
	Member rv.WorkerConfig
	// Command, if set, is run for each task. After a signal, those that are
	// running have Drain to finish.
	Command string
	Drain   time.Duration

	Out   io.Writer
	Style show.Style
}

type member struct {
	Config
	notes *show.Notes
	// stop ends the run, for a reason.
	stop context.CancelCauseFunc
	out  sync.Mutex
}

// Run takes tasks until ctx ends, or until they cannot be printed.
func Run(ctx context.Context, s *session.Session, config Config) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	commands, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	m := &member{Config: config, notes: s.Notes, stop: stop}

	if _, err := s.Listen("_RV.INFO.RVCM.QUEUE.>", s.Notes.Advisory); err != nil {
		return err
	}
	w, err := s.Work(ctx, m.Queue, m.Member, func(task *rv.Message) error { return m.handle(commands, task) })
	if err != nil {
		return err
	}
	defer w.Close()
	for _, pattern := range m.Member.Subjects {
		s.Notes.Say("Listening to subject %s in queue %s", s.Notes.Subject(pattern), s.Notes.Subject(m.Queue))
	}
	<-ctx.Done()
	if failure, ok := errors.AsType[outputError](context.Cause(ctx)); ok {
		return failure
	}
	if m.Command == "" {
		m.Drain = printing
	}
	if m.Drain > 0 {
		limit, cancel := context.WithTimeout(commands, m.Drain)
		defer cancel()
		if w.Drain(limit) != nil {
			s.Notes.Say("leaving with tasks unfinished after %v", m.Drain)
		}
	}
	return nil
}

type outputError struct{ error }

func (m *member) handle(ctx context.Context, task *rv.Message) error {
	var line bytes.Buffer
	p := show.NewPrinter(&line, m.Style)
	if err := errors.Join(p.Add(task), p.Flush()); err != nil {
		m.notes.Once("failing the tasks that are malformed, the first on %s: %v", m.notes.Subject(task.Subject()), err)
		return err
	}
	m.out.Lock()
	_, err := m.Out.Write(line.Bytes())
	m.out.Unlock()
	if err != nil {
		m.stop(outputError{err})
		return err
	}
	if m.Command == "" {
		return nil
	}
	if err = role.Once(ctx, m.Command, &line); err != nil && ctx.Err() == nil {
		m.notes.Say("a task on %s has failed: %v", m.notes.Subject(task.Subject()), err)
	}
	return err
}
