package bus

import "sync/atomic"

// Budget is the memory that all the buffers of a daemon may hold. Any loop may use it.
type Budget struct {
	limit int
	// arriving is the part of used that holds frames whose rest is to come.
	used, arriving atomic.Int64
}

// NewBudget returns a budget of so many bytes.
func NewBudget(limit int) *Budget { return &Budget{limit: limit} }

// Limit is the size of the budget.
func (b *Budget) Limit() int { return b.limit }

// Used is how much the buffers held when their actors last settled.
func (b *Budget) Used() int { return int(b.used.Load()) }

// Account is one actor's share of a Budget. It counts locally, so that the data
// path touches shared memory once a batch.
type Account struct {
	budget            *Budget
	pending, arriving int
}

// NewAccount returns an account that holds nothing.
func (b *Budget) NewAccount() *Account { return &Account{budget: b} }

// Add records that buffers grew or, by a negative number, shrank.
func (a *Account) Add(bytes int) { a.pending += bytes }

// AddArriving is Add for frames that have arrived in part.
func (a *Account) AddArriving(bytes int) { a.pending, a.arriving = a.pending+bytes, a.arriving+bytes }

// Knotted says that the budget would hold but for the frames that are arriving.
// Other buffers empty by themselves; these do only if more is read.
func (a *Account) Knotted() bool {
	return a.budget.Used()+a.pending-int(a.budget.arriving.Load())-a.arriving <= a.budget.limit
}

// Settle makes the changes known to other actors.
func (a *Account) Settle() {
	if a.pending != 0 {
		a.budget.used.Add(int64(a.pending))
		a.pending = 0
	}
	if a.arriving != 0 {
		a.budget.arriving.Add(int64(a.arriving))
		a.arriving = 0
	}
}

// Excess is how much should be shed, or 0 while the budget holds. It includes a
// margin, so that shedding once makes room for a while.
func (a *Account) Excess() int {
	over := a.budget.Used() + a.pending - a.budget.limit
	if over <= 0 {
		return 0
	}
	return over + a.budget.limit/64
}
