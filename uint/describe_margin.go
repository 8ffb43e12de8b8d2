package uint

import (
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
)

// marginCell returns the margin for a table, or nil if nothing is known of it.
func (o Outcome) marginCell() any {
	if decimal.Finite(o.Margin.Lower) || decimal.Finite(o.Margin.Upper) {
		return o.Margin
	}
	return nil
}

// describeMargin says in words what is known of the worst input. The text leaves that out if it says no more than the verdict.
func (o Outcome) describeMargin(c *card.Card) {
	c.Record("margin", o.Margin)
	switch m := o.Margin; {
	case m.Lower != 0 && decimal.Finite(m.Lower) || m.Upper != 0 && decimal.Finite(m.Upper):
		c.Add("margin", o.marginText())
	case m.Lower == 0 && m.Upper == 0:
		c.AddDetail("margin", "the worst input is exactly on the edge")
	case m.Upper == 0 && o.Witness != nil:
		c.AddDetail("margin", "not measured, so the input shown may not be the worst")
	}
}

func (o Outcome) marginText() string {
	m, miss := o.Margin, negated(o.Margin)
	switch {
	case m.Lower > 0:
		return "the worst input has " + amount(m) + " to spare"
	case m.Lower == 0 || !decimal.Finite(m.Lower) && m.Upper > 0:
		return "the worst input has at most " + decimal.Up(m.Upper, decimal.Digits) + " to spare, and perhaps nothing"
	case m.Upper > 0 && decimal.Finite(m.Upper):
		return fmt.Sprintf("the worst input may miss by up to %s, or have up to %s to spare", decimal.Up(miss.Upper, decimal.Digits), decimal.Up(m.Upper, decimal.Digits))
	case m.Upper > 0:
		return "no input misses by more than " + decimal.Up(miss.Upper, decimal.Digits)
	case o.Witness == nil:
		return "the worst input misses by " + amount(miss)
	case o.WitnessMargin == nil:
		return witnessText(Bracket{Upper: miss.Upper}, miss)
	}
	return witnessText(negated(*o.WitnessMargin), miss)
}

// witnessText compares how far the witness misses the property with how far the worst input does.
func witnessText(shown, worst Bracket) string {
	const near = 0.01 // of the miss
	switch short := worst.Upper - shown.Lower; {
	case short <= 0:
		return "the input shown is the worst, and misses by " + amount(worst)
	case short <= near*shown.Lower, short <= 2*(shown.Upper-shown.Lower) && short < shown.Lower && shown != worst: // or about a rounding
		return fmt.Sprintf("the input shown is the worst to within %s, and misses by %s", decimal.Up(short, 2), amount(shown))
	case shown.Upper < worst.Lower:
		return fmt.Sprintf("the input shown misses by %s, and is not the worst, which misses by %s", amount(shown), amount(worst))
	case shown.Lower > 0 && shown != worst:
		return fmt.Sprintf("the input shown misses by %s, and may not be the worst, which misses by %s", amount(shown), amount(worst))
	case shown.Lower > 0 && decimal.Finite(worst.Upper):
		return fmt.Sprintf("the input shown misses by %s, and the worst, which may be another, by %s", amount(Bracket{Lower: shown.Lower, Upper: math.Inf(1)}), amount(Bracket{Upper: worst.Upper}))
	}
	return "the worst input misses by " + amount(worst) + ", and may not be the one shown"
}

func negated(b Bracket) Bracket { return Bracket{Lower: -b.Upper, Upper: -b.Lower} }

// amount prints a bracket on a number that is not negative, for a sentence.
func amount(b Bracket) string {
	switch text, single := decimal.Single(b.Lower, b.Upper, decimal.Digits); {
	case single:
		return text
	case !decimal.Finite(b.Upper):
		return "at least " + decimal.Down(b.Lower, decimal.Digits)
	case b.Lower <= 0:
		return "at most " + decimal.Up(b.Upper, decimal.Digits)
	}
	return decimal.Down(b.Lower, decimal.Digits) + " to " + decimal.Up(b.Upper, decimal.Digits)
}
