package snapshot

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

func TestAFullDiskLeavesNoFile(t *testing.T) {
	if !testenv.Apart(t) {
		return
	}
	dir, small, large := t.TempDir(), 1, make([]byte, 100_000)
	var err error
	testenv.OnAFullDisk(t, 10_000, func() { _, _, err = Save(dir, Variables{"a": &small, "b": &large}, nil) })
	if left, _ := os.ReadDir(dir); !errors.Is(err, syscall.EFBIG) || strings.Contains(err.Error(), "\n") || len(left) > 0 {
		t.Errorf("error %q, and %v are left", err, left)
	}
}

// A knot is memory that is shared in as many ways as Go allows.
type knot struct {
	numbers [6]int
	window  []int
	number  *int
	next    *knot
	peers   []knot
	table   map[string]*knot
	held    any
}

// tie lets each three bytes of plan make one knot refer to another.
func tie(plan []byte) []knot {
	knots := make([]knot, 5)
	for ; len(plan) >= 3; plan = plan[3:] {
		i, j, n := int(plan[1])%5, int(plan[1])/5%5, int(plan[2])
		from, to := &knots[i], &knots[j]
		low, high := min(n%7, n/7%7), max(n%7, n/7%7)
		switch plan[0] % 10 {
		case 0:
			from.window = to.numbers[low:high:high]
		case 1:
			from.window = append(to.window[:len(to.window)/2], make([]int, high)...)[low:]
		case 2:
			from.number = &to.numbers[n%6]
		case 3:
			from.next = to
		case 4:
			from.next = &knot{window: to.window, next: to.next, held: to.held}
		case 5:
			from.peers = knots[min(i, j):max(i, j)]
		case 6:
			from.table = map[string]*knot{string(plan[:3]): to, "next": to.next}
		case 7:
			from.table = to.table
		case 8:
			from.held = []any{n, to, to.window, to.number, to.table, &to.numbers, [1]*knot{to.next}}[n%7]
		case 9:
			from.held = *to
		}
	}
	return knots
}

// probe writes through every reference, so its story tells which of them share memory.
func probe(knots []knot) string {
	var story strings.Builder
	seen, count := map[*knot]int{}, 0
	var visit func(any)
	visit = func(v any) {
		fmt.Fprintf(&story, "%T ", v)
		switch v := v.(type) {
		case int:
			fmt.Fprint(&story, v)
		case *int:
			if count++; v != nil {
				fmt.Fprint(&story, *v)
				*v = count
			}
		case *[6]int:
			visit(v[:])
		case []int:
			fmt.Fprint(&story, len(v), v == nil)
			for i := range cap(v) {
				visit(&v[:cap(v)][i])
			}
		case map[string]*knot:
			fmt.Fprint(&story, len(v))
			if visit(v["next"]); v != nil {
				v[fmt.Sprint(count)] = nil
			}
		case []knot:
			for i := range v {
				visit(&v[i])
			}
		case [1]*knot:
			visit(v[0])
		case knot:
			visit(&v)
		case *knot:
			if fmt.Fprint(&story, seen[v]); v != nil && seen[v] == 0 {
				seen[v] = len(seen) + 1
				for _, field := range []any{&v.numbers, v.window, v.number, v.next, v.peers, v.table, v.held} {
					visit(field)
				}
			}
		}
	}
	visit(knots)
	return story.String()
}

// FuzzCarry checks that any web of values comes back the same, and that a damaged file is refused.
func FuzzCarry(f *testing.F) {
	f.Add([]byte{}, uint(0), byte(1))
	f.Add([]byte{0, 1, 30, 1, 7, 22, 2, 3, 4, 3, 0, 0, 4, 9, 0, 5, 21, 0, 6, 8, 0, 7, 16, 0, 8, 2, 5, 9, 10, 0}, uint(900), byte(128))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, plan []byte, at uint, flip byte) {
		knots, back := tie(plan[:min(len(plan), 300)]), []knot(nil)
		groups, refused, err := Save(dir, Variables{"v": &knots}, nil)
		if err != nil || len(refused) > 0 {
			t.Fatal(err, refused)
		}
		file := groups[0].File
		defer func() { _ = os.Remove(file) }()
		if stale, err := Load(file, Variables{"v": &back}, nil); err != nil || len(stale) > 0 {
			t.Fatal(err, stale)
		}
		if got, want := probe(back), probe(knots); got != want {
			t.Errorf("came back as\n%s\nwant\n%s", got, want)
		}

		content, _ := os.ReadFile(file)
		at %= uint(len(content))
		if content[at] ^= flip; flip == 0 {
			content = content[:at]
		}
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(file, Variables{"v": &back}, nil); err == nil {
			t.Errorf("damage at byte %d went unnoticed", at)
		}
	})
}
