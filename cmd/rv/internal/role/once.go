package role

import (
	"context"
	"io"
	"os"
	"sync"
	"time"
)

// Once runs a command to its end, with its output on standard error. All that it
// has started is killed then, or when ctx ends, or with rv.
func Once(ctx context.Context, command string, input io.Reader) error {
	cmd := shell(command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, os.Stderr, os.Stderr
	cmd.WaitDelay = time.Second // a child may hold the input open without reading it
	f, err := startFamily(cmd)
	if err != nil {
		return err
	}
	kill := sync.OnceFunc(f.kill)
	defer kill()
	defer context.AfterFunc(ctx, kill)()
	if err := cmd.Wait(); cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return err
	}
	return nil
}
