package vnnlib

import "math"

// plainBounds reads up to most comparisons of the form (<= X_3 0.5), which make
// up nearly all of a large file, straight from the buffer into the open
// conjunction. It stops before anything else, valid or not, and returns how many it read.
func (p *parser) plainBounds(most int) (read int) {
	if p.shadows > 0 {
		return 0
	}
	const shortest = len("(<= X_0 0)")
	text := p.buf[p.pos:]
	for ; read < most && len(text) >= shortest; read++ {
		if text[0] != '(' || text[1] != '<' && text[1] != '>' || text[2] != '=' || text[3] != ' ' || text[5] != '_' {
			break
		}
		index, end := leadingDigits(text, 6, 0)
		if end == 6 || end > 15 || end == len(text) || text[end] != ' ' {
			break
		}
		v := int(index)
		if text[4] == 'Y' && v < p.outputs {
			v += p.inputs
		} else if text[4] != 'X' || v >= p.inputs {
			break
		}
		value, length := leadingNumber(text[end+1:])
		end += 1 + length
		if length == 0 || length > maxWord || end == len(text) || text[end] != ')' || !p.declared[v] || math.Abs(value) > math.MaxFloat64 {
			break
		}
		p.packer.Bound(v, text[1] == '<', value)
		if text = text[end+1:]; len(text) > 0 && text[0] == ' ' {
			text = text[1:]
		}
	}
	p.pos = len(p.buf) - len(text)
	return read
}
