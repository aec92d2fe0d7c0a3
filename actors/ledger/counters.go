package ledger

import "github.com/rvbus/rvbus/actors/bus"

var (
	messagesAccepted  = bus.NewCounter("ledger.messages_accepted")
	messagesDelivered = bus.NewCounter("ledger.messages_delivered")
	messagesRepeated  = bus.NewCounter("ledger.messages_redelivered")
	messagesFetched   = bus.NewCounter("ledger.messages_fetched")
	messagesMoved     = bus.NewCounter("ledger.messages_compacted")
	messagesExpired   = bus.NewCounter("ledger.messages_expired")
	messagesBackdated = bus.NewCounter("ledger.messages_backdated")
	resendsDropped    = bus.NewCounter("ledger.resends_dropped")
	sendsRefused      = bus.NewCounter("ledger.sends_refused")
	commits           = bus.NewCounter("ledger.commits")
	segmentsStarted   = bus.NewCounter("ledger.segments_started")
	segmentsFreed     = bus.NewCounter("ledger.segments_freed")
	disksFull         = bus.NewCounter("ledger.disk_full")
	writesFailed      = bus.NewCounter("ledger.disk_errors")
	tailsRepaired     = bus.NewCounter("ledger.tails_repaired")
	ledgersResumed    = bus.NewCounter("ledger.resumed")
	ledgersDamaged    = bus.NewCounter("ledger.damaged")
	ledgersSalvaged   = bus.NewCounter("ledger.salvaged")
	backlogWarnings   = bus.NewCounter("ledger.half_full")
	callsSent         = bus.NewCounter("ledger.discovery_calls")
	takeovers         = bus.NewCounter("ledger.listeners_replaced")
	collisions        = bus.NewCounter("ledger.name_collisions")
	foreignTraffic    = bus.NewCounter("ledger.rendezvous_traffic")
)
