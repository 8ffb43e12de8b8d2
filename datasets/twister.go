package datasets

import (
	"math"
	"math/bits"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// A twister is the Mersenne Twister MT19937, seeded and drawn from as Python's
// random module does, so that the paper's seed gives the paper's cases.
type twister struct {
	state [624]uint32
	next  int
}

func newTwister(seed uint32) *twister {
	t := &twister{next: 624}
	s := &t.state
	s[0] = 19650218
	for i := 1; i < len(s); i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	for i, round := 1, 0; round < 2*len(s)-1; round++ {
		if spread := s[i-1] ^ s[i-1]>>30; round < len(s) {
			s[i] = (s[i] ^ spread*1664525) + seed
		} else {
			s[i] = (s[i] ^ spread*1566083941) - uint32(i)
		}
		if i++; i == len(s) {
			s[0], i = s[i-1], 1
		}
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) word() uint32 {
	s := &t.state
	if t.next == len(s) {
		for i := range s {
			y := s[i]&(1<<31) | s[(i+1)%len(s)]&(1<<31-1)
			s[i] = s[(i+397)%len(s)] ^ y>>1 ^ y&1*0x9908b0df
		}
		t.next = 0
	}
	y := s[t.next]
	t.next++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

func (t *twister) skip(words int) {
	for range words {
		t.word()
	}
}

// uniform draws from [from, from+width).
func (t *twister) uniform(from, width float64) float64 {
	high, low := t.word()>>5, t.word()>>6
	u := float64(uint64(high)<<26|uint64(low)) / (1 << 53)
	return from + float64(width*u) // the conversion forbids a fused multiply-add
}

func (t *twister) below(n int) int {
	for {
		if r := int(t.word() >> (32 - bits.Len32(uint32(n)))); r < n {
			return r
		}
	}
}

// sample draws k different numbers below n.
func (t *twister) sample(n, k int) []int {
	small := 21
	if k > 5 {
		small += 1 << (2 * int(math.Ceil(math.Log2(float64(3*k))/2)))
	}
	drawn := make([]int, 0, k)
	if n > small {
		for seen := map[int]bool{}; len(drawn) < k; {
			if j := t.below(n); !seen[j] {
				seen[j], drawn = true, append(drawn, j)
			}
		}
		return drawn
	}
	left := slice.Span(0, n)
	for i := range k {
		j := t.below(n - i)
		drawn, left[j] = append(drawn, left[j]), left[n-i-1]
	}
	return drawn
}
