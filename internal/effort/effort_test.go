package effort

import "testing"

func TestWorkCountsAgainstEveryLimitAroundIt(t *testing.T) {
	Of(t.Context()).Spend(Second)
	outer, cancel := Limit(t.Context(), 10)
	defer cancel()
	first, cancel := Limit(outer, 6)
	defer cancel()
	if Of(first).Spend(5); first.Err() != nil || Of(first).Left() != 1 {
		t.Errorf("after 5 of 6, %d is left and the error is %v", Of(first).Left(), first.Err())
	}
	if Of(first).Spend(2); first.Err() == nil || outer.Err() != nil {
		t.Errorf("after 7, the errors are %v inside and %v outside", first.Err(), outer.Err())
	}
	second, cancel := Limit(outer, Endless)
	defer cancel()
	if left := Of(second).Left(); left != 3 || Of(t.Context()).Left() != Endless {
		t.Errorf("%d is left, want 3", left)
	}
	if Of(second).Spend(3); second.Err() == nil || Of(second).Spent() != 3 {
		t.Errorf("after 10 in all, the error is %v", second.Err())
	}
}
