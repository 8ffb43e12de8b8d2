package resource

import "testing"

func TestWorkCountsAgainstEveryLimitAroundIt(t *testing.T) {
	BudgetOf(t.Context()).Spend(Second)
	outer, cancel := LimitWork(t.Context(), 10)
	defer cancel()
	first, cancel := LimitWork(outer, 6)
	defer cancel()
	if BudgetOf(first).Spend(5); first.Err() != nil || BudgetOf(first).Left() != 1 {
		t.Errorf("after 5 of 6, %d is left and the error is %v", BudgetOf(first).Left(), first.Err())
	}
	if BudgetOf(first).Spend(2); first.Err() == nil || outer.Err() != nil {
		t.Errorf("after 7, the errors are %v inside and %v outside", first.Err(), outer.Err())
	}
	second, cancel := LimitWork(outer, Endless)
	defer cancel()
	if left := BudgetOf(second).Left(); left != 3 || BudgetOf(t.Context()).Left() != Endless {
		t.Errorf("%d is left, want 3", left)
	}
	if BudgetOf(second).Spend(3); second.Err() == nil || BudgetOf(second).Spent() != 3 {
		t.Errorf("after 10 in all, the error is %v", second.Err())
	}
}
