package role

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/rvbus/rvbus/client/rv"
)

// longestGrace is within the time that rv has to finish after a signal.
const longestGrace = 3 * time.Second

// Config describes a member. Command may be empty.
type Config struct {
	rv.GroupConfig
	Command string
	// Joined is called once the daemon has the member.
	Joined func()
}

type player struct {
	Config
	// over ends the whole, with the outcome as its cause.
	over context.Context
	end  context.CancelCauseFunc

	mu     sync.Mutex
	member *rv.Member
	active bool
	// running counts the command, until every process of it has been ended.
	running sync.WaitGroup
}

// Play is a member until ctx ends, or the command ends by itself.
func Play(ctx context.Context, t *rv.Transport, cfg Config) (err error) {
	if cfg.Command != "" {
		stayAwake()
	}
	p := &player{Config: cfg}
	p.over, p.end = context.WithCancelCause(ctx)
	defer p.end(nil)
	p.mu.Lock() // the first action waits for the member, and for word of it
	if p.member, err = t.Join(ctx, cfg.GroupConfig, p.act); err == nil {
		cfg.Joined()
	} else {
		p.end(err)
	}
	p.mu.Unlock()
	if err != nil {
		return err
	}
	defer p.member.Close()

	<-p.over.Done()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.standDown()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return context.Cause(p.over)
}

func (p *player) act(c rv.Change) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.over.Err() != nil:
	case c.Action == rv.Deactivate:
		p.standDown()
	case c.Action == rv.Prepare:
		p.say(c.Action)
	default:
		if p.active = true; p.Strict {
			p.say(c.Action, c.Token)
		} else {
			p.say(c.Action)
		}
		// Printing may have taken any time.
		if p.Command != "" && p.member.Active() {
			p.run(c)
		}
	}
}

func (p *player) standDown() {
	if p.running.Wait(); p.active {
		p.active = false
		p.say(rv.Deactivate)
	}
}

func (p *player) say(words ...any) {
	if _, err := fmt.Println(words...); err != nil {
		p.end(err)
	}
}

// run starts the command. What ends it needs no lock and prints nothing, so
// nothing can make it late.
func (p *player) run(c rv.Change) {
	token := ""
	if p.Strict {
		token = strconv.FormatUint(c.Token, 10)
	}
	cmd := shell(p.Command)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "RV_TOKEN="+token), os.Stdout, os.Stderr
	family, err := startFamily(cmd)
	if err != nil {
		p.end(fmt.Errorf("cannot run the command: %w", err))
		return
	}
	exited := make(chan struct{})
	go func() {
		err = cmd.Wait()
		close(exited)
	}()
	p.running.Go(func() {
		select {
		case <-exited:
			if err != nil {
				// Not wrapped, or its status would become rv's, whose 2 means wrong usage.
				err = errors.New("the command ended: " + err.Error())
			}
			p.end(err)
		case <-c.Context.Done():
		case <-p.over.Done():
		}
		if grace := p.grace(); grace > 0 && family.terminate() {
			select {
			case <-exited:
			case <-time.After(grace):
			}
		}
		family.kill()
		<-exited
	})
}

// grace is how long the command has to end by itself: less than the others wait
// for this member, and no longer than its lease.
func (p *player) grace() time.Duration {
	grace := min((p.Activation-p.Heartbeat)/2, longestGrace)
	if p.Strict {
		return min(grace, time.Until(p.member.Until()))
	}
	return grace
}
