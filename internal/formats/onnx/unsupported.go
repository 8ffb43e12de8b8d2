package onnx

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/support/words"
)

// remedies say what to try for the operators whose names match. The first that matches applies.
var remedies = []struct {
	operators *regexp.Regexp
	advice    string
}{
	{regexp.MustCompile(`^(Random|Multinomial$|Bernoulli$)`), "The model draws random numbers, so export the deterministic policy: " +
		"in Stable-Baselines3 call policy(obs, deterministic=True), and in PyTorch return the logits or the mean in place of a sample."},
	{regexp.MustCompile(`^Scan$`), "Write the loop out: build a Keras layer with unroll=True, and trace a PyTorch module. " +
		"scikit-learn's nearest neighbours and Gaussian processes cannot be read; an SVM is their nearest kin that can."},
	{regexp.MustCompile(`Sequence|^Optional`), "Export without lists: give every input a fixed shape, and trace the model (torch.onnx.export of the module, not of a script)."},
	{regexp.MustCompile(`QLinear|Integer|DynamicQuantize|QGemm`), "Quantise statically, to pairs of QuantizeLinear and DequantizeLinear: " +
		"quantize_static with quant_format=QuantFormat.QDQ in onnxruntime.quantization."},
	{regexp.MustCompile(`Vectorizer$|Tokenizer$|^String|^Regex`), "Export the steps that come after the text or the dictionary has become numbers, such as pipeline[1:]."},
	{regexp.MustCompile(`^(Erfc|Expm1)$`), "tf2onnx has left one of TensorFlow's own operators in: export with KERAS_BACKEND=torch, as docs/exporting.md shows."},
	{regexp.MustCompile(`^com\.microsoft\.`), "Load the model as it was exported, before onnxruntime's optimiser fused its nodes."},
	{regexp.MustCompile(``), "Write the step with the operators that `uintlab supports --onnx-operators` lists, " +
		"or cut it off with onnx.utils.extract_model if it comes first or last."},
}

// checkOperators refuses all the operators that cannot be read at once, each with its first node, and says what to try.
func checkOperators(nodes []*node) {
	var first []*node
	uses := map[string]int{}
	for _, n := range nodes {
		if operators[n.op] == nil {
			if uses[n.op]++; uses[n.op] == 1 {
				first = append(first, n)
			}
		}
	}
	if first == nil {
		return
	}
	places, advice := make([][]string, len(remedies)), ""
	for _, n := range first {
		place, kind := n.String(), 0
		if uses[n.op] > 1 {
			place += fmt.Sprintf(" and %d more like it", uses[n.op]-1)
		}
		for !remedies[kind].operators.MatchString(n.op) {
			kind++
		}
		places[kind] = append(places[kind], place)
	}
	for kind, found := range places {
		if found != nil {
			advice += "\n  " + words.List(found, 50) + "\n    " + remedies[kind].advice
		}
	}
	refuse.Now("it has %s that %s not supported:%s", words.Count(len(first), "operator"),
		map[bool]string{true: "is", false: "are"}[len(first) == 1], strings.TrimSuffix(advice, "."))
}
