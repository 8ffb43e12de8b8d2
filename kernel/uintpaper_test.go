//go:build jupyter

package kernel

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

const allSignals = "latency_inflation+latency_ratio+send_ratio"

func TestAuroraNotebookVerifies(t *testing.T) {
	perturbed := reference(t, "uint/adversarial_aurora.csv").where("steps", "last|all")
	expected := map[string]sheet{
		"perturbation": append(perturbed.where("group", "latency_inflation|latency_ratio|send_ratio"), perturbed.where("group", allSignals, "history", "10")...),
		"missing":      reference(t, "uint/missing_aurora.csv").where("steps", "last|all"),
		"extreme":      reference(t, "uint/extreme_values.csv").where("variant", "paper", "history", "10"),
	}
	logged := reference(t, "uint/adversarial_aurora.csv").count("agrees", "yes")
	for _, p := range pages(t, "01-aurora.ipynb") {
		for _, row := range p.sheet(t, "Table 4 on all four sizes", 12) {
			want := expected[row["property"]].where("model", strings.TrimPrefix(row["model"], "uint/"))
			reads(t, row, "holds", want.count("verdict", "holds"), "violated", want.count("verdict", "violated"), "unknown", "0")
		}
		reads(t, p.sheet(t, "The authors' log of perturbations", 1)[0], "logged", logged, "agree", logged, "finding", "reproduced")
	}
}

func TestAuroraNotebookMeetsThePaper(t *testing.T) {
	attacks := reference(t, "uint/min_attack.csv").where("model", "aurora0", "sample", "0", "steps", "last|all")
	changes := reference(t, "uint/sensitivity.csv").where("model", "aurora0", "history", "10")
	anchor := reference(t, "uint/anchors_aurora.csv").one(t, "model", "aurora0", "sample", "0")
	for _, p := range pages(t, "01-aurora.ipynb") {
		for _, row := range p.sheet(t, "Table 8: least attack power", 6) {
			group, history, _ := strings.Cut(strings.TrimSuffix(row["features"], ":]"), "[-")
			want := attacks.one(t, "group", group, "history", history)
			agrees(t, row, "ours", want["epsilon"])
			agrees(t, row, "printed", want["paper_value"])
			finds(t, row, want["agrees"] == "yes")
		}
		for _, row := range p.sheet(t, "Figure 5: sensitivity", 3) {
			agrees(t, row, "ours", changes.one(t, "group", row["signal"])["dev_max"])
			finds(t, row, false)
		}
		table5 := p.sheet(t, "Table 5 and Figure 4", 4)
		agrees(t, table5[0], "ours", changes[0]["y_at_sample"])
		reads(t, table5[2], "ours", anchor["size"], "authors", anchor["logged_size"])
		reads(t, table5[3], "authors", reference(t, "uint/figure4_slices.csv").count())
		for i, row := range table5 {
			finds(t, row, i == 0)
		}
	}
}

func TestAuroraNotebookExplainsAllSizes(t *testing.T) {
	for _, p := range pages(t, "01-aurora.ipynb") {
		for _, row := range p.sheet(t, "Explanations on all four sizes", 4) {
			want := func(file string, pairs ...string) map[string]string {
				return reference(t, "uint/"+file).where("model", strings.TrimPrefix(row["model"], "uint/"), "sample", "0").one(t, pairs...)
			}
			agrees(t, row, "anchor size", want("anchors_aurora.csv")["size"])
			agrees(t, row, "distance to 2.5", want("counterfactual_aurora.csv", "target", "|y-2.5| <= 0.5")["distance"])
			agrees(t, row, "share of the plane", want("decision_regions.csv", "indices", "0 1")["area_share"])
			agrees(t, row, "least attack", want("min_attack.csv", "group", allSignals, "history", "10")["epsilon"])
			agrees(t, row, "sensitivity", want("sensitivity.csv", "group", "send_ratio", "history", "10")["dev_max"])
		}
	}
}

func TestAuroraNotebookTakesOtherSettings(t *testing.T) {
	testenv.Published(t)
	out := t.TempDir()
	mustRun(t, "run", filepath.Join(notebookFolder, "01-aurora.ipynb"), "--out", out, "-y", "{sizes: [32x32], sample: 1}")
	p := readPage(t, filepath.Join(out, "01-aurora.ipynb"))
	row := p.sheet(t, "Explanations on all four sizes", 1)[0]
	agrees(t, row, "anchor size", reference(t, "uint/anchors_aurora.csv").one(t, "model", "aurora1", "sample", "1")["size"])
	contains(t, p.text, "not compared: the settings are not the paper's")
}

// pensieveIndex gives the position of each feature that the notebook moves.
var pensieveIndex = map[string]string{
	"prev_bitrate": "0", "buffer": "1", "x_throughput_7": "9", "x_latency_7": "17", "x_next_size_5": "23", "remaining_chunks": "24",
}

func TestPensieveNotebookVerifies(t *testing.T) {
	sweeps := map[string]sheet{
		"Adversarial perturbation": reference(t, "uint/adversarial_pensieve.csv").where("history", "1"),
		"Missing features":         reference(t, "uint/missing_pensieve.csv").where("history", "1"),
	}
	for _, p := range pages(t, "02-pensieve.ipynb") {
		for title, want := range sweeps {
			contains(t, p.text, fmt.Sprintf("%s\nholds: %s of %d\nviolated: %s of %[3]d\n",
				title, want.count("verdict", "holds"), len(want), want.count("verdict", "violated")))
		}
		contains(t, p.text, reference(t, "uint/extreme_values.csv").one(t, "model", "pensieve", "variant", "paper")["verdict"]+": argmax == 3")
		table6 := p.sheet(t, "Table 6: time for a property", 9)
		if same := table6.where("printed against log", "reproduced"); len(same) != 3 || same.count("property", "missing") != "3" {
			t.Errorf("Table 6 should agree with the log for missing features alone: %v", table6)
		}
	}
}

func TestPensieveNotebookMeetsThePaper(t *testing.T) {
	attacks := reference(t, "uint/min_attack.csv").where("model", "pensieve")
	changes := reference(t, "uint/sensitivity.csv").where("model", "pensieve", "output", "logit 3")
	for _, p := range pages(t, "02-pensieve.ipynb") {
		for _, row := range p.sheet(t, "Table 7: least attack power", 4) {
			want := attacks.one(t, "indices", pensieveIndex[row["feature"]])
			agrees(t, row, "ours", want["epsilon"])
			agrees(t, row, "printed", want["paper_value"])
			finds(t, row, want["agrees"] != "no")
		}
		for _, row := range p.sheet(t, "Figure 5: sensitivity", 6) {
			agrees(t, row, "ours", changes.one(t, "indices", pensieveIndex[row["feature"]])["dev_max"])
			finds(t, row, false)
		}
	}
}

func TestPensieveNotebookExplains(t *testing.T) {
	nearest := reference(t, "uint/counterfactual_pensieve.csv").where("inputs", "continuous")
	anchor := reference(t, "uint/anchors_pensieve.csv").one(t, "unit", "group")
	plane := reference(t, "uint/decision_regions.csv").one(t, "model", "pensieve", "indices", "1 9", "region", "argmax = 3")
	share, _ := ends(t, plane["area_share"])
	for _, p := range pages(t, "02-pensieve.ipynb") {
		contains(t, p.text, "fewest pins: "+anchor["size_lower_bound"]+"\n", fmt.Sprintf("pinning %d of 25", len(strings.Fields(anchor["pinned"]))),
			fmt.Sprintf("kept on: %.2f%%", 100*share), plane["linear_pieces"]+" linear pieces")
		rows := p.sheet(t, "Counterfactuals", 3)
		agrees(t, rows[0], "distance", nearest.one(t, "target", "argmax = 1 (750 kbps)")["distance"])
		agrees(t, rows[1], "distance", nearest.one(t, "target", "argmax = 5 (4300 kbps)")["distance"])
		// However far the open search got, its bracket must meet the reference's.
		open := nearest.one(t, "target", "argmax = 2 (1200 kbps)")
		least, most := ends(t, open["lower_bound"]+", "+open["distance"])
		if lower, upper := ends(t, rows[2]["distance"]); lower > most || upper < least {
			t.Errorf("%v misses [%v, %v]", rows[2], least, most)
		}
	}
}
