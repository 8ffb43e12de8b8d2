package engine

import "github.com/uintlab/uintlab/internal/engine/native/sweep"

type Piece = sweep.Piece

var ErrNotLinear = sweep.ErrNotLinear

var Clip = sweep.Clip
