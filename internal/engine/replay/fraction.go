package replay

import "math/big"

// fraction returns num/den for den > 0, and may change both. Nearly all denominators are powers of two,
// which it reduces by a shift where big.Rat would search for common divisors.
func fraction(num, den *big.Int) *big.Rat {
	twos := den.TrailingZeroBits()
	if num.Sign() == 0 || int(twos) != den.BitLen()-1 {
		return new(big.Rat).SetFrac(num, den)
	}
	common := min(twos, num.TrailingZeroBits())
	v := new(big.Rat).SetInt(num.Rsh(num, common))
	v.Denom().Rsh(den, common) // Denom refers to v's own denominator
	return v
}

func mul(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }

func plus(x, y *big.Rat) *big.Rat {
	num := mul(x.Num(), y.Denom())
	return fraction(num.Add(num, mul(y.Num(), x.Denom())), mul(x.Denom(), y.Denom()))
}

func minus(x, y *big.Rat) *big.Rat { return plus(x, new(big.Rat).Neg(y)) }

func times(x, y *big.Rat) *big.Rat {
	return fraction(mul(x.Num(), y.Num()), mul(x.Denom(), y.Denom()))
}

func over(x, y *big.Rat) *big.Rat { return times(x, new(big.Rat).Inv(y)) }
