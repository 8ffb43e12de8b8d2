package resource

import (
	"context"
	"math"
	"sync/atomic"
)

// Work is counted from the sizes of what is computed, in units that take one core about a microsecond.
type Work int64

// Amounts of work, named for about how long they take.
const (
	Moment  Work = 1000 // a millisecond
	Second       = 1000 * Moment
	Endless Work = math.MaxInt64
)

// Budget counts the work done under one limit, and under those around it. A nil Budget has no limit.
type Budget struct {
	outer *Budget
	limit Work
	spent atomic.Int64
	end   context.CancelFunc
}

type budgetKey struct{}

// LimitWork returns a context that ends once so much work has been spent under it. Planners set
// limits, and engines spend. Unlike a time limit, with one thread it ends a search at the same point in every run.
func LimitWork(ctx context.Context, limit Work) (context.Context, context.CancelFunc) {
	b := &Budget{outer: BudgetOf(ctx), limit: limit}
	ctx, b.end = context.WithCancel(ctx)
	return context.WithValue(ctx, budgetKey{}, b), b.end
}

// BudgetOf returns the innermost budget of ctx, or nil.
func BudgetOf(ctx context.Context) *Budget {
	b, _ := ctx.Value(budgetKey{}).(*Budget)
	return b
}

// Spend records work that has been done. The contexts that it exhausts have ended when it returns.
func (b *Budget) Spend(w Work) {
	for ; b != nil; b = b.outer {
		if Work(b.spent.Add(int64(w))) >= b.limit {
			b.end()
		}
	}
}

// Spent returns the work done so far. The budget must not be nil.
func (b *Budget) Spent() Work { return Work(b.spent.Load()) }

// Left returns the work that may still be done, which is Endless if nothing limits it.
func (b *Budget) Left() Work {
	left := Endless
	for ; b != nil; b = b.outer {
		if b.limit != Endless {
			left = min(left, max(b.limit-b.Spent(), 0))
		}
	}
	return left
}
