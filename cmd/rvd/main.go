package main

import (
	"os"

	"github.com/rvbus/rvbus/internal/serve"
)

func main() {
	os.Exit(serve.Program{Name: "rvd", Summary: "rvd is the rvbus daemon: it carries messages between its clients and other daemons."}.Main())
}
