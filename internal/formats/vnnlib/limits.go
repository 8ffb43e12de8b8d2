package vnnlib

import (
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	// maxOperands limits one sum, product or chain of comparisons.
	maxOperands = 1 << 20
	// maxSubstituted limits the terms that uses of let and define-fun names stand for.
	maxSubstituted = 2_000_000
	// maxTensors keeps looking a name up quick.
	maxTensors = 1024
	// bindingBytes is about the memory that a defined name takes.
	bindingBytes = 256
	// stride is the memory that is asked for at a time.
	stride = 16 << 20
)

// keep charges a formula that stays in memory until the end of the text, and returns it.
func (p *parser) keep(f *logic.Formula) *logic.Formula {
	if p.err == nil {
		p.hold(f.Bytes())
	}
	return f
}

// hold charges bytes, and fails if what was read so far is past the limit, or leaves the process no room.
func (p *parser) hold(bytes int) {
	p.held += bytes
	switch total := p.held + p.packer.Bytes(); {
	case total <= p.granted:
	case total > logic.MaxBytes:
		p.fail(p.here(), "%w: up to here it takes over %d MiB of memory", logic.ErrTooLarge, logic.MaxBytes>>20)
	case !resource.MemoryFits(stride + p.packer.Bytes()): // the packer's lists move as they grow
		p.fail(p.here(), "%w", resource.ErrOutOfMemory)
	default:
		p.granted = min(total+stride, logic.MaxBytes)
	}
}
