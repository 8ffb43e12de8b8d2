#!/usr/bin/env bash
# Shows that the soundness tests can fail: breaks the engine in turn, and expects each fault to be caught.
# The checkout is not changed; the broken file is an overlay.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# mutate WHAT FILE FROM TO PACKAGE TEST [FLAG...]
mutate() {
  local source
  source=$(<"$2")
  [[ $source == *"$3"* ]] || { echo "$2 no longer holds: $3"; exit 1; }
  printf '%s\n' "${source%%"$3"*}$4${source#*"$3"}" >"$scratch/broken.go"
  printf '{"Replace": {"%s": "%s"}}' "$2" "$scratch/broken.go" >"$scratch/overlay.json"
  go test -overlay "$scratch/overlay.json" -failfast "$5" -run "$6" "${@:7}" >"$scratch/log" 2>&1 || true
  grep -q -- "^--- FAIL: $6" "$scratch/log" || { cat "$scratch/log"; echo "not caught: $1"; exit 1; }
  echo "caught: $1"
}

mutate "a ReLU's chord that is too low" internal/engine/native/relax/piecewise.go \
  "High: max(left, right, 0) + pad" "High: 0.99*max(left, right, 0) + pad" ./internal/engine/native/specialise TestEveryOperationStaysWithinItsBounds
mutate "no allowance for rounding" internal/support/round/round.go \
  "float64(n+8) * Unit" "0 * float64(n)" ./internal/engine/native/specialise TestRoundingIsChargedToTheBounds
mutate "a graph pass that changes the function" internal/graph/rewrite/divisor.go \
  "b.Binary(graph.Div, b.MatMul" "b.Binary(graph.Mul, b.MatMul" ./internal/engine/native/specialise TestEveryOperationStaysWithinItsBounds
trials=(./internal/engine/native TestAnswersAgreeOnRandomTrials -z3=false)
mutate "a box that is clipped too far" internal/engine/native/box.go \
  "room := (limit-least)*" "room := 0.5*(limit-least)*" "${trials[@]}"
mutate "a threshold that is off by 1e-9" internal/engine/native/reduced/head.go \
  "n.Out.Shift(j, -sign*far)" "n.Out.Shift(j, 1e-9-sign*far)" "${trials[@]}"
mutate "no allowance for rounding, in random trials" internal/support/round/round.go \
  "Unit = 0x1p-52" "Unit = 0x1p-72" "${trials[@]}"
mutate "a sweep that looks at one end of each piece" internal/engine/native/line.go \
  "left[j] > err && right[j] > err" "left[j] > err || right[j] > err" ./internal/engine/native TestOneSweep
twins=(./internal/engine/native/reduced TestDifferencesEncloseTheNetwork)
mutate "a cone that is too narrow" internal/engine/native/relax/cone.go \
  "Cone{min(f.Param, 1), max(f.Param, 1)}" "Cone{min(f.Param, 1), 0.9 * max(f.Param, 1)}" "${twins[@]}"
mutate "a smooth cone that misses the steepest slope" internal/engine/native/relax/cone.go \
  "max(left, right, turn)" "max(left, right)" "${twins[@]}"
mutate "an undone difference with its twin's bounds" internal/engine/native/reduced/twin.go \
  "round.AddDown(twin.Lo, neuron.Lo)" "twin.Lo" "${twins[@]}"
mutate "a step's cut that puts its ReLU on the other side" internal/engine/native/reduced/neuron.go \
  "Above: cut.Above" "Above: !cut.Above" ./internal/engine/native/reduced TestACutOfASlope
mutate "a conflict that forgets a cut" internal/engine/native/warm.go \
  "needed |= 1 << level" "needed |= 1 << level &^ 1" ./internal/engine/native TestAnswersAgreeOnRandomTwins -z3=false -shrink=false
mutate "a tightened bound that forgets its open problems" internal/engine/native/batch/tighten.go \
  "range g.open {" "range g.open[min(2, len(g.open)):] {" ./internal/engine/native/batch TestTightenedBounds
mutate "a literal that outlasts its certificate" internal/engine/native/batch/ascent.go \
  "n.Neurons[l.Neuron] = a.Neurons[l.Neuron]" "_ = l" ./internal/engine/native/batch TestTightenedBounds
mutate "a batch that loses one side of a split" internal/engine/native/batched.go \
  "parts[:]..." "parts[0]" "${trials[@]}" -shrink=false
mutate "a ReLU that is passed on too soon" internal/engine/native/specialise/activation.go \
  "lo, hi := c.span(a, i)" "lo, hi := c.span(a, i); lo += 0.01" ./internal/engine/native/specialise TestWideSparseGraphs
mutate "close inputs that may not be as far apart as asked" internal/engine/relative/change.go \
  "min(t.hi, round" "min(0.9*t.hi, round" ./uint TestTheGreatestChangeAgreesWithAGridAndWithZ3
mutate "intervals that refute too much" internal/engine/portfolio/intervals.go \
  "lo, _ := box.Range(f)" "_, lo := box.Range(f)" ./internal/engine/portfolio TestIntervalsRefuteOnlyWhatNoInputMeets
exports=(./uint TestNoAnswerContradictsOnnxruntime)
mutate "a proof for real arithmetic only" uint/call.go \
  "c.use(m, c.has(optReal))" "c.use(m, true)" "${exports[@]}"
mutate "limits that do not apply" internal/query/domain/domain.go \
  "if !d.Unlimited {" "if false {" "${exports[@]}"
mutate "a tie that the last class wins" internal/query/logic/formula.go \
  "Strict: rival < class" "Strict: rival > class" "${exports[@]}"
mutate "a product whose sum is not rounded" internal/engine/native/specialise/rounding.go \
  "sizes[j] = gamma * size" "sizes[j] = 0 * gamma" ./internal/engine/rounding TestRunsStayWithinTheirBounds
mutate "the same in the replay" internal/engine/replay/runtime.go \
  "sizes[j] *= gamma" "sizes[j] *= 0 * gamma" ./internal/engine/rounding TestRunsStayWithinTheirBounds
