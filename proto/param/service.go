package param

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// DefaultPort is the service, and the daemon's TCP port, when none is given.
const DefaultPort = 7500

const serviceForms = "7500, a service name, 7500:7501, or nothing"

// Service is a UDP port, or a name that the daemon's host resolves to one.
type Service struct {
	Port uint16 // zero if Name is set
	Name string
}

// ParseService parses a service. A second part asks Rendezvous for direct
// communication between programs; it is checked and then ignored, because
// inboxes work the same way through the daemon.
func ParseService(text string) (Service, error) {
	first, second, _ := strings.Cut(text, ":")
	service, err := parseServicePart(first)
	if err == nil && strings.TrimSpace(second) != "0" {
		_, err = parseServicePart(second)
	}
	if err != nil {
		return Service{}, refuse("service", text, err, serviceForms)
	}
	return service, nil
}

func parseServicePart(text string) (Service, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return Service{Port: DefaultPort}, nil
	case isName(text) && strings.ContainsFunc(text, unicode.IsLetter):
		return Service{Name: text}, nil
	}
	port, err := parsePort(text)
	return Service{Port: port}, err
}

func parsePort(text string) (uint16, error) {
	if text == "" {
		return 0, errors.New("the port is missing")
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%.80q is not a port from 1 to 65535", text)
	}
	return uint16(port), nil
}

// isName reports whether text could name a host or a service.
func isName(text string) bool {
	return len(text) <= 255 && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	})
}

func refuse(what, text string, reason error, forms string) error {
	return fmt.Errorf("%s %.200q: %w; the accepted forms are %s", what, text, reason, forms)
}
