//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/properties/testhost"
)

var fullLedgers = flag.Bool("full-ledgers", false, "run the tests of a ledger's size at ten times the scale")

// lots is a run of `rv send -cm` and `rv listen -cm`, through all their restarts.
type lots struct {
	t *testing.T
	// The sender is given numbers up to allowed. Those that a killed one had not
	// reported are not sent again, so that any repeat is the bus's.
	allowed, given atomic.Int64

	mu       sync.Mutex
	accepted []int64
	heard    []lot
	seen     map[int64]bool
}

type lot struct {
	Seqno       uint64
	Redelivered bool
	Fields      []struct{ Value string }
	number      int64
}

// piped starts the tool with its output going to a function, a whole line at a
// time. Killing it waits until all that it wrote has been read.
func (l *lots) piped(host *testhost.Host, input *os.File, each func([]byte), args ...string) (kill func()) {
	output, write, err := os.Pipe()
	check(l.t, err)
	cmd := exec.Command(program(l.t, "rv"), args...)
	if cmd.Stdout = write; input != nil {
		cmd.Stdin = input
	}
	p := host.StartCommand(cmd)
	write.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer output.Close()
		for lines := bufio.NewReader(output); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			l.mu.Lock()
			each(line)
			l.mu.Unlock()
		}
	}()
	if input == nil {
		p.Await("Listening") // a tool fails if its daemon goes before it has connected
	}
	return func() {
		p.Kill()
		<-done
	}
}

func (l *lots) startSender(host *testhost.Host) (kill func()) {
	input, feed, err := os.Pipe()
	check(l.t, err)
	next, reported := l.given.Load(), make(chan struct{}, 1)
	stop := l.piped(host, input, func(line []byte) {
		if next++; bytes.HasPrefix(line, []byte("accepted ")) {
			l.accepted = append(l.accepted, next)
		} else {
			l.t.Errorf("for lot %d the sender printed %q", next, line)
		}
		select {
		case reported <- struct{}{}:
		default:
		}
	}, "send", "-cm", "TOOL", "-add-listener", "MES", "-lines", "LOT.MOVE")
	input.Close()
	killed, fed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(fed)
		defer feed.Close()
		for {
			var batch []byte
			for i := 0; i < 50 && l.given.Load() < l.allowed.Load(); i++ {
				batch = fmt.Appendln(batch, l.given.Add(1))
			}
			_, err := feed.Write(batch)
			select {
			case <-killed:
				return
			case <-time.After(time.Millisecond):
				if err != nil {
					return
				}
			}
		}
	}()
	l.allowed.Add(1)
	<-reported
	return func() {
		stop()
		close(killed)
		<-fed
	}
}

func (l *lots) startListener(host *testhost.Host) (kill func()) {
	return l.piped(host, nil, func(line []byte) {
		var got lot
		if err := json.Unmarshal(line, &got); err != nil || len(got.Fields) != 1 {
			l.t.Errorf("the listener printed %q", line)
			return
		}
		got.number, _ = strconv.ParseInt(got.Fields[0].Value, 10, 64)
		l.heard, l.seen[got.number] = append(l.heard, got), true
	}, "listen", "-cm", "MES", "-json", "LOT.>")
}

func (l *lots) progress() (accepted int, delivered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.accepted), len(l.accepted) > 0 && l.seen[l.accepted[len(l.accepted)-1]]
}

func TestCertifiedMessagesSurviveFiftyKillsAtFivePercentLoss(t *testing.T) {
	const messages, kills = 100_000, 50
	hosts := newLAN(t).Hosts(2)
	var daemons []*daemon
	var losses []testhost.Rule
	for _, h := range hosts {
		h.RealPackets("eth0")
		losses = append(losses, h.Lose(5))
		daemons = append(daemons, startDaemon(t, h, append(multicast.flags(h, hosts), "-data", diskFolder(t))...))
	}
	l := &lots{t: t, seen: map[int64]bool{}}
	killListener, killSender := l.startListener(hosts[1]), l.startSender(hosts[0])
	defer func() {
		killListener()
		killSender()
	}()

	seed := rand.Uint64()
	luck, start := rand.New(rand.NewPCG(seed, 0)), time.Now()
	var victims [4]int
	for round := 1; round <= kills+1; round++ {
		// Each kill falls at a random point of a round's messages, with more on their way.
		before, _ := l.progress()
		goal := before + 1 + luck.IntN(messages/kills)
		if goal = max(goal, (round-1)*messages/kills); round > kills {
			goal = max(before+1, messages)
		}
		l.allowed.Store(l.given.Load() + int64(goal-before+messages/kills/2))
		eventually(t, "acceptances", func() bool {
			accepted, _ := l.progress()
			return accepted >= goal
		})
		// Now and then the listener catches up, or most kills would find it idle.
		if round%3 == 0 {
			eventually(t, "deliveries", func() bool {
				l.mu.Lock()
				defer l.mu.Unlock()
				return l.seen[l.accepted[before]]
			})
		}
		if round > kills {
			break
		}
		victim := luck.IntN(4)
		switch victims[victim]++; victim {
		case 0:
			killSender()
			killSender = l.startSender(hosts[0])
		case 1:
			killListener()
			killListener = l.startListener(hosts[1])
		default:
			daemons[victim-2].Kill()
			daemons[victim-2].start()
		}
	}
	eventually(t, "the last message", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.seen[l.allowed.Load()] && l.accepted[len(l.accepted)-1] == l.allowed.Load()
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	var latest lot
	repeats, seqnos := 0, map[int64]uint64{}
	for _, got := range l.heard {
		seqno, repeat := seqnos[got.number]
		switch seqnos[got.number] = got.Seqno; {
		case repeat && (!got.Redelivered || seqno != got.Seqno):
			t.Fatalf("lot %d came as %d, and again as %+v", got.number, seqno, got)
		case repeat:
			repeats++
		case got.number <= latest.number || got.Seqno != latest.Seqno+1:
			t.Fatalf("%+v came after %+v", got, latest)
		default:
			latest = got
		}
	}
	for _, number := range l.accepted {
		if !l.seen[number] {
			t.Fatalf("lot %d was accepted, and never delivered", number)
		}
	}
	if losses[0].Packets() == 0 || losses[1].Packets() == 0 {
		t.Error("a host lost nothing, so the run shows nothing")
	}
	t.Logf("seed %d: %d accepted, %d repeats, all marked; kills of sender, listener and their daemons: %v; %v",
		seed, len(l.accepted), repeats, victims, time.Since(start).Round(time.Second))
}

func (a *app) certify(name string) *rv.Certified {
	a.t.Helper()
	c, err := a.Certify(a.t.Context(), rv.CertifiedConfig{Name: name})
	check(a.t, err)
	return c
}

type kibibyte struct {
	N   int    `rv:"n"`
	Pad []byte `rv:"pad"`
}

func sendLots(t *testing.T, sender *rv.Certified, count int) {
	t.Helper()
	var last *rv.Acceptance
	for n, pad := 1, make([]byte, 1024); n <= count; n++ {
		var err error
		last, err = sender.SendAsync(t.Context(), "LOT", kibibyte{n, pad})
		check(t, err)
	}
	if seqno, err := last.Wait(t.Context()); err != nil || seqno != uint64(count) {
		t.Fatalf("the last of %d was accepted as %d: %v", count, seqno, err)
	}
}

// collectLots confirms all but the one to hoard, and closes the channel after the last.
func collectLots(t *testing.T, listener *rv.Certified, count, hoard int) <-chan struct{} {
	t.Helper()
	next, done := int64(1), make(chan struct{})
	_, err := listener.ListenExplicit("LOT", func(m *rv.Message) {
		if n, _ := m.Int64("n"); n != next && !t.Failed() {
			t.Errorf("got lot %d, want %d", n, next)
		}
		if next != int64(hoard) {
			m.Confirm()
		}
		if next++; next == int64(count)+1 {
			close(done)
		}
	})
	check(t, err)
	return done
}

func folderSize(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
		if err == nil { // files come and go meanwhile
			if info, err := e.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

func scaled(full int) int {
	if *fullLedgers {
		return full
	}
	return full / 10
}

// diskFolder is in the user's cache, since the temporary folder here is memory.
func diskFolder(t *testing.T) string {
	cache, err := os.UserCacheDir()
	check(t, err)
	dir := filepath.Join(cache, fmt.Sprint("rvbus-test-", rand.Uint64()))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func storingDaemon(t *testing.T) (d *daemon, data string) {
	data = diskFolder(t)
	return startDaemon(t, newLAN(t).Host("a"), "-data", data), data
}

func TestALedgerGivesItsSpaceBackAroundOneOldMessage(t *testing.T) {
	count := scaled(1_000_000)
	d, data := storingDaemon(t)
	listener, sender := d.connect(), d.connect().certify("TOOL")
	done := collectLots(t, listener.certify("MES"), count, 7)
	check(t, sender.AddListener(t.Context(), "MES", "LOT"))
	start := time.Now()
	sendLots(t, sender, count)
	<-done
	confirmed := time.Now()
	eventually(t, "the folder to shrink", func() bool { return folderSize(data) < 64<<20 })
	t.Logf("%d confirmed in %v; %v later the folder holds %d MiB", count, confirmed.Sub(start), time.Since(confirmed), folderSize(data)>>20)
	eventually(t, "compaction", func() bool { return folderSize(data) < 9<<20 })

	check(t, listener.Close()) // or it would be offered the old message again
	d.Kill()
	start = time.Now()
	d.start()
	d.Await(`resumed a ledger.*unconfirmed=1\n`)
	t.Logf("with %d KiB in its folder, the daemon resumed in %v", folderSize(data)>>10, time.Since(start))
}

func TestABacklogLargerThanMemoryIsHeldAndDrained(t *testing.T) {
	count := scaled(2 << 20)
	d, data := storingDaemon(t)
	sender := d.connect().certify("TOOL")
	check(t, sender.AddListener(t.Context(), "MES", ">"))
	sendLots(t, sender, count)
	_, holding := d.Memory()
	d.Kill()
	start, size := time.Now(), folderSize(data)
	d.start()
	d.Await(fmt.Sprint("resumed a ledger.*unconfirmed=", count))
	resumed := time.Now()

	listener, live := d.connect().certify("MES"), make(chan struct{})
	_, err := listener.Listen("LIVE", func(*rv.Message) { live <- struct{}{} })
	check(t, err)
	done := collectLots(t, listener, count, 0)
	var slowest time.Duration
	meanwhile := 0
	for draining := true; draining; meanwhile++ {
		_, err := sender.Send(t.Context(), "LIVE", nil)
		check(t, err)
		sent := time.Now()
		<-live
		slowest = max(slowest, time.Since(sent))
		select {
		case <-done:
			draining = false
		default:
		}
	}
	_, draining := d.Memory()
	t.Logf("%d MiB: resumed in %v and drained in %v; peak memory %d MiB holding and %d MiB draining; %d live messages meanwhile, the slowest in %v",
		size>>20, resumed.Sub(start), time.Since(resumed), holding>>20, draining>>20, meanwhile, slowest)
	if limit := min(256<<20, int(size)*3/4); max(holding, draining) > limit {
		t.Errorf("the daemon's memory passed %d MiB", limit>>20)
	}
	if meanwhile < 2 {
		t.Error("live traffic waited for the backlog")
	}
}

func TestAFullDiskFailsSendsByNameAndLosesNothing(t *testing.T) {
	t.Parallel()
	host, volume := newLAN(t).Host("a"), t.TempDir()
	host.Start("mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", volume).Succeed() // in this run's own namespace
	t.Cleanup(func() { _ = exec.Command("umount", volume).Run() })
	ballast := filepath.Join(volume, "ballast")
	check(t, os.WriteFile(ballast, make([]byte, 2<<20), 0o600))
	d := startDaemon(t, host, "-data", filepath.Join(volume, "data"))
	sender := d.connect().certify("TOOL")
	check(t, sender.AddListener(t.Context(), "MES", "LOT"))
	accepted := 0
	send := func() error {
		_, err := sender.Send(t.Context(), "LOT", kibibyte{accepted + 1, make([]byte, 1024)})
		if err == nil {
			accepted++
		} else if !errors.Is(err, rv.ErrLedgerFull) {
			t.Fatal(err)
		}
		return err
	}
	// The first failure may be for want of room to spare, so the disk is filled twice.
	fill := func() {
		for send() == nil {
		}
	}
	fill()
	fill()
	d.Await("disk is full.*ledger=TOOL")
	d.Kill()
	d.start()
	d.Await(fmt.Sprint("resumed a ledger.*unconfirmed=", accepted))
	fill()
	check(t, os.Remove(ballast))
	check(t, send())
	<-collectLots(t, d.connect().certify("MES"), accepted, 0)
}

func TestRepliesLeaveNothingBehind(t *testing.T) {
	const askers = 200
	count := scaled(1_000_000)
	d, data := storingDaemon(t)
	server, client := d.connect().certify("SERVER"), d.connect().certify("CLIENT")
	_, err := server.ListenExplicit("ASK", func(m *rv.Message) {
		go func() {
			if server.Reply(t.Context(), m, nil) == nil {
				m.Confirm()
			}
		}()
	})
	check(t, err)
	for half := 1; half <= 2; half++ {
		var asking sync.WaitGroup
		for range askers {
			asking.Go(func() {
				for range count / askers / 2 {
					if _, err := client.Request(t.Context(), "ASK", nil); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		asking.Wait()
		now, _ := d.Memory()
		t.Logf("after %d requests: %d MiB of memory, %d MiB in the folder", half*count/2, now>>20, folderSize(data)>>20)
	}
	eventually(t, "an empty ledger", func() bool {
		all, err := server.Review(t.Context(), ">")
		check(t, err)
		return len(all[0].Subjects) == 0 && folderSize(data) < 10<<20
	})
	d.Kill()
	start := time.Now()
	d.start()
	_, err = d.connect().Ledger("SERVER").Review(t.Context(), "")
	check(t, err)
	t.Logf("with %d KiB in its folder, the daemon answered %v after its start", folderSize(data)>>10, time.Since(start))
}
