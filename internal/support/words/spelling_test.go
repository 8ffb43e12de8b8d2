package words

import "testing"

func TestSuggestRanksByEditsInAnyCase(t *testing.T) {
	got := Suggest("SEND_RATO", []string{"buffer", "latency_ratio", "send_ratio_10", "send_ratio", "x"})
	if want := "the nearest names are send_ratio, send_ratio_10, latency_ratio"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if n := edits("kitten", "sitting"); n != 3 {
		t.Errorf("got %d edits, want 3", n)
	}
}
