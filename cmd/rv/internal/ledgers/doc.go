// Package ledgers is the work of `rv ledger`. It is not API.
package ledgers
