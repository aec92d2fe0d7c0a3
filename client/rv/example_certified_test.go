package rv_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/rvbus/rvbus/client/embedded"
	"github.com/rvbus/rvbus/client/rv"
)

func ExampleCertified() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	data, err := os.MkdirTemp("", "ledgers")
	must(err)
	defer os.RemoveAll(data)
	daemon, err := embedded.Start(embedded.Config{Data: data})
	must(err)
	defer daemon.Close()
	bus, err := daemon.Dial(ctx, rv.Config{})
	must(err)
	defer bus.Close()

	type move struct {
		Lot string `rv:"lot"`
	}
	tool, err := bus.Certify(ctx, rv.CertifiedConfig{Name: "TOOL"})
	must(err)
	must(tool.AddListener(ctx, "MES", "LOT.>"))
	seqno, err := tool.Send(ctx, "LOT.MOVE", move{"A17"})
	must(err)
	fmt.Println("accepted", seqno)

	// The listener may start any time later, in any process.
	mes, err := bus.Certify(ctx, rv.CertifiedConfig{Name: "MES"})
	must(err)
	handled := make(chan struct{})
	_, err = mes.Listen("LOT.>", func(m *rv.Message) {
		receipt, _ := m.Receipt()
		fmt.Println(receipt.Sender, receipt.Seqno, receipt.Redelivered, m)
		close(handled)
	})
	must(err)
	<-handled
	// Output:
	// accepted 1
	// TOOL 1 false {lot="A17"}
}
