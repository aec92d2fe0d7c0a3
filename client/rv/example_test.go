package rv_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/rvbus/rvbus/client/embedded"
	"github.com/rvbus/rvbus/client/rv"
)

// join starts a daemon inside the example, and returns a transport of it.
func join() (bus *rv.Transport, stop func()) {
	daemon, err := embedded.Start(embedded.Config{})
	must(err)
	bus, err = rv.Dial(context.Background(), rv.Config{Service: "7500", Daemon: daemon.Address()})
	must(err)
	return bus, func() {
		must(bus.Close())
		must(daemon.Close())
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	bus, stop := join()
	defer stop()

	done := make(chan struct{})
	_, err := bus.Listen("PRICE.*.IBM", func(m *rv.Message) {
		bid, err := m.Float64("bid")
		fmt.Println(m.Subject(), bid, err)
		close(done)
	})
	must(err)

	type Quote struct {
		Bid float64 `rv:"bid"`
	}
	must(bus.Send("PRICE.NYSE.IBM", Quote{Bid: 231.5}))
	<-done
	// Output: PRICE.NYSE.IBM 231.5 <nil>
}

func ExampleTransport_Request() {
	bus, stop := join()
	defer stop()

	_, err := bus.Listen("MES.LOT.GET", func(request *rv.Message) {
		lot, _ := request.Text("lot")
		must(bus.Reply(request, map[string]any{"lot": lot, "wafers": 25}))
	})
	must(err)

	var query rv.Message
	must(query.Add("lot", "A17"))
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	reply, err := bus.Request(ctx, "MES.LOT.GET", &query)
	must(err)
	fmt.Println(reply)
	// Output: {lot="A17" wafers=25}
}

func ExampleQueue() {
	bus, stop := join()
	defer stop()

	queue, err := rv.NewQueue(rv.QueueConfig{Name: "ticks", Limit: 10000, Policy: rv.DiscardFirst})
	must(err)
	_, err = queue.Listen(bus, "TICK.>", func(m *rv.Message) { fmt.Println(m.Subject()) })
	must(err)

	must(bus.Send("TICK.IBM", nil))
	must(bus.Send("TICK.SAP", nil))
	for range 2 {
		must(queue.Dispatch(context.Background()))
	}
	// Output:
	// TICK.IBM
	// TICK.SAP
}
