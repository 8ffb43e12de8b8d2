package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestHowNumbersRead(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range [][2]string{
		{Outward(0.1, 0.1), "0.1"},
		{Outward(1.0/3, 1.0/3), "≈0.333333"},
		{Outward(0.49999999, 0.50000001), "≈0.5"},
		{Outward(0.12345649, 0.12345651), "≈0.123456"},
		{Outward(0.1234567, 0.7654321), "[0.123456, 0.765433]"},
		{Outward(-0.7654321, -0.1234567), "[-0.765433, -0.123456]"},
		{Outward(-1e-9, 2e-9), "≈0"},
		{Outward(0.01313254, 0.01313263), "≈0.0131326"},
		{Outward(1234567.8, 7654321.2), "[1234567, 7654322]"},
		{Outward(-inf, 0), "[-∞, 0]"},
		{Outward(inf, inf), "∞"},
		{Outward(math.NaN(), 1), "[NaN, 1]"},
		{Inward(0.1234561, 0.7654329), "[0.123457, 0.765432]"},
		{Inward(1.00000011, 1.00000039), "[1.0000002, 1.0000003]"},
		{Inward(1.0/3, 1.0/3), "[0.3333333333333333, 0.3333333333333333]"},
		{Stated(0.1234567), "0.1234567"},
		{Stated(2.0 / 3), "≈0.666667"},
		{Nearest(math.MaxFloat64, 3), "1.7976931348623157e308"},
		{Up(math.MaxFloat64, 3), "∞"},
		{Percent(1, 1), "100%"},
		{Percent(0, 0), "0%"},
		{Percent(0.07, 0.07), "7%"},
		{Percent(0.660799999, 0.6608), "≈66.08%"},
		{Percent(0.123456, 0.654321), "12.34% to 65.44%"},
		{Percent(1-1e-9, 1-1e-9), "99.9999999%"},
		{Percent(1-1e-13, 1), "99.9999% to 100%"},
		{Percent(1e-9, 1e-9), "1e-7%"},
		{Percent(0, 3e-16), "0% to 0.0001%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestPrintedBoundsAreBounds(t *testing.T) {
	read := func(text string) float64 {
		v, err := strconv.ParseFloat(strings.Replace(text, "∞", "Inf", 1), 64)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		v, n := rng.NormFloat64()*math.Pow10(rng.IntN(30)-15), 1+rng.IntN(allDigits)
		if i%2 == 0 { // just beside a round number
			v = math.Nextafter(nearest(v, 2), rng.NormFloat64()*1e20)
		}
		lower, upper := read(Down(v, n)), read(Up(v, n))
		if lower > v || upper < v || upper-lower > 1.01*math.Abs(v)*math.Pow10(1-min(n, 14)) || read(Exact(v)) != v {
			t.Fatalf("%v to %d digits is from %v to %v, and exactly %s", v, n, lower, upper, Exact(v))
		}
	}
}
