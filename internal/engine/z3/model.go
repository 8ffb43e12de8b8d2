package z3

import (
	"math/big"
	"strings"
)

// values returns what the terms are in the solver's model: a number, or 1 for
// true and 0 for false. An irrational number is cut off after some decimals.
func (p *process) values(terms []string) ([]*big.Rat, error) {
	if len(terms) == 0 {
		return nil, nil
	}
	request := "(get-value (" + strings.Join(terms, " ") + "))"
	reply, err := p.send(request)
	if err == nil && strings.Contains(reply, "root-obj") {
		reply, err = p.send("(set-option :pp.decimal true)(set-option :pp.decimal_precision 60)", request, "(set-option :pp.decimal false)")
	}
	if err != nil {
		return nil, err
	}
	values := parseValues(reply)
	if len(values) != len(terms) {
		return nil, p.unexpected(reply)
	}
	return values, nil
}

// parseValues reads ((term value) ...). It returns nil for anything else.
func parseValues(reply string) []*big.Rat {
	tokens := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ", "?", "").Replace(reply))
	all, _ := parseList(tokens)
	var values []*big.Rat
	for _, pair := range all.items {
		if len(pair.items) != 2 {
			return nil
		}
		v := pair.items[1].number()
		if v == nil {
			return nil
		}
		values = append(values, v)
	}
	return values
}

// expression is a word or a list.
type expression struct {
	word  string
	items []expression
}

func parseList(tokens []string) (e expression, rest []string) {
	if len(tokens) == 0 {
		return e, nil
	}
	if tokens[0] != "(" {
		return expression{word: tokens[0]}, tokens[1:]
	}
	for rest = tokens[1:]; len(rest) > 0; {
		if rest[0] == ")" {
			return e, rest[1:]
		}
		var item expression
		item, rest = parseList(rest)
		e.items = append(e.items, item)
	}
	return expression{}, nil
}

// number returns the value of a literal, or nil.
func (e expression) number() *big.Rat {
	switch {
	case e.word == "true":
		return big.NewRat(1, 1)
	case e.word == "false":
		return new(big.Rat)
	case len(e.items) == 2 && e.items[0].word == "-":
		if v := e.items[1].number(); v != nil {
			return v.Neg(v)
		}
	case len(e.items) == 3 && e.items[0].word == "/":
		if a, b := e.items[1].number(), e.items[2].number(); a != nil && b != nil && b.Sign() != 0 {
			return a.Quo(a, b)
		}
	}
	v, _ := new(big.Rat).SetString(e.word)
	return v
}
