package vnnlib

import "math"

// plainBounds reads up to most comparisons of the form (<= X_3 0.5), which make
// up nearly all of a large file, straight from the buffer into the open
// conjunction. It stops before anything else, valid or not, and returns how many it read.
func (p *parser) plainBounds(most int) (read int) {
	if p.shadows > 0 {
		return 0
	}
	const shortest = len("(<= Y 0)")
	text := p.buf[p.pos:]
	for ; read < most && len(text) >= shortest; read++ {
		if text[0] != '(' || text[1] != '<' && text[1] != '>' || text[2] != '=' || text[3] != ' ' {
			break
		}
		var v, end int
		if p.tensors == nil {
			v, end = p.leadingVariable(text[4:])
		} else {
			v, end = p.leadingElement(text[4:])
		}
		end += 4
		if end == 4 || end == len(text) || text[end] != ' ' {
			break
		}
		value, length := leadingNumber(text[end+1:])
		end += 1 + length
		if length == 0 || end > maxWord || end == len(text) || text[end] != ')' || math.Abs(value) > math.MaxFloat64 {
			break
		}
		p.packer.Bound(v, text[1] == '<', value)
		text = text[end+1:]
		if len(text) > 0 && text[0] == ' ' {
			text = text[1:]
		}
	}
	p.pos = len(p.buf) - len(text)
	return read
}

// leadingVariable reads the declared X_i or Y_j that text starts with. The length is 0 if there is none.
func (p *parser) leadingVariable(text []byte) (variable, length int) {
	index, end := leadingDigits(text, 2, 0)
	if text[1] != '_' || end == 2 || end > 2+longestIndex {
		return 0, 0
	}
	variable = int(index)
	if text[0] == 'Y' && variable < p.outputs {
		variable += p.inputs
	} else if text[0] != 'X' || variable >= p.inputs {
		return 0, 0
	}
	if !p.declared[variable] {
		return 0, 0
	}
	return variable, end
}
