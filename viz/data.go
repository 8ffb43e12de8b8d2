package viz

import (
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// dataPicture draws a result over a data set. It returns nil if there is nothing to draw.
func dataPicture(card.Card) *draw.Figure { return nil }
