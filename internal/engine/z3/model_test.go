package z3

import "testing"

// Whatever is read as numbers is read the same when they are written out again.
func FuzzParseValues(f *testing.F) {
	for _, seed := range []string{
		"((X_0 (- (/ 1.0 3.0))) (X_1 2.5))", "(((>= z 0.0) true) ((and a b) false))", "((r 1.414213562?))",
		"((x (root-obj (+ (^ x 2) (- 2)) 1)))", `(error "line 1: no model")`, "((x (/ 1 0)))", "((x 1)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		for _, v := range parseValues(reply) {
			if v.Num().BitLen()+v.Denom().BitLen() > 1<<12 {
				continue // such as 1e99999, which is slow to print
			}
			if again := parseValues("((x " + literal(v) + "))"); len(again) != 1 || again[0].Cmp(v) != 0 {
				t.Errorf("%v is written as %s, which reads as %v", v, literal(v), again)
			}
		}
	})
}
