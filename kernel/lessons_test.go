//go:build jupyter

package kernel

import (
	"regexp"
	"strings"
	"testing"
)

// says checks the verdicts of a notebook's cards, in order, and some of its words.
func (p page) says(t *testing.T, verdicts string, words ...string) {
	t.Helper()
	var got []string
	// A card's headline is a statement, and a sweep's count of verdicts is "3 of 5".
	for _, card := range regexp.MustCompile(`(?m)^(holds|violated|unknown|vacuous|unfinished): \D`).FindAllStringSubmatch(p.text, -1) {
		got = append(got, card[1])
	}
	if strings.Join(got, " ") != verdicts {
		t.Errorf("the verdicts are %q, want %q", got, verdicts)
	}
	contains(t, p.text, words...)
}

func TestIndexNotebook(t *testing.T) {
	for _, p := range pages(t, "07-index.ipynb") {
		p.says(t, "violated violated holds", "off by more than 81 positions", "failing entries: 743 of 150000")
		rows := p.table(t, "Two lookups")
		change := func(column string) float64 {
			first, _ := ends(t, rows[0][column])
			second, _ := ends(t, rows[1][column])
			return second - first
		}
		if step, fall := change("key"), -change("guessed position"); step <= 0 || step > 1e-8 || fall < 1 {
			t.Errorf("the lookups show no jump down: %v", rows)
		}
	}
}

func TestSchedulerNotebook(t *testing.T) {
	for _, p := range pages(t, "08-scheduler.ipynb") {
		p.says(t, "holds holds violated", "picks stage 7", "decision: stage_7 → stage_")
		if rows := p.table(t, "More states"); len(rows) != 2 || rows[0]["holds"] != "10" || rows[1]["holds"] != "10" {
			t.Errorf("not every generated case holds: %v", rows)
		}
	}
}

func TestYourOwnModelNotebook(t *testing.T) {
	for _, p := range pages(t, "09-your-own-model.ipynb") {
		p.says(t, "violated holds holds", "95.25%", "Importance over the data", "violated", "Safe envelope", "static inline int in_envelope", "Reproduced", "3 of 3")
	}
}

func TestGlobalNotebook(t *testing.T) {
	for _, p := range pages(t, "10-global.ipynb") {
		p.says(t, "holds holds violated", "Greatest change of rate", "change: 5", "the other model gives")
		var verdicts []string
		for _, row := range p.table(t, "diffRL's instances") {
			verdicts = append(verdicts, row["verdict"])
		}
		if got := strings.Join(verdicts, " "); got != "holds holds violated holds" {
			t.Errorf("diffRL's instances are %s", got)
		}
	}
}

func TestModelKindsNotebook(t *testing.T) {
	for _, p := range pages(t, "11-model-kinds.ipynb") {
		p.says(t, "violated holds", "holds: 1 of 3", "that boosted decides alike", "that int8 decides alike", "change: [0.")
		var verdicts []string
		for _, row := range p.table(t, "The same rules") {
			verdicts = append(verdicts, row["a short queue is fast"], row["a long queue is slow"], row["longer is never faster"])
		}
		if got := strings.Join(verdicts, " "); got != "holds violated violated holds violated violated violated holds violated" {
			t.Errorf("the rules are %s", got)
		}
		for _, row := range p.table(t, "The same request") {
			if lower, upper := ends(t, row["radius"]); row["decision"] != "slow" || lower < 0.02 || upper > 0.04 {
				t.Errorf("the request is not as the text says: %v", row)
			}
		}
	}
}

func TestWorkshopLessons(t *testing.T) {
	for name, want := range map[string][]string{
		"1-testing": {"violated", "100000 tests is -", "gives a rate of 3.50", "the input shown is the worst"},
		"2-bounds":  {"holds", "from -9 to 10", "from -1 to 3", "on 32 pieces: y is from -0.375 to 2.25", "margin: the worst input has 0.4999"},
		"3-smt":     {"holds violated holds", "(assert (> Y_0 2.5))", "plain z3 engine"},
		"4-repair":  {"", "change 1 feature"},
	} {
		for _, p := range pages(t, "workshop/"+name+".ipynb") {
			p.says(t, want[0], want[1:]...)
		}
	}
}

func TestWorkshopRepairKeepsTheControllerGood(t *testing.T) {
	for _, p := range pages(t, "workshop/4-repair.ipynb") {
		reward := p.table(t, "What the repair cost")[0]
		after, _ := ends(t, reward["after"])
		if classical, _ := ends(t, reward["AIMD"]); after < 2*classical {
			t.Errorf("the repaired controller is not far ahead: %v", reward)
		}
		if strings.Count(p.text, "holds: 5 of 5") != 2 || !regexp.MustCompile(`\nviolated .*\nholds +0 `).MatchString(p.text) {
			t.Errorf("the repair does not end in a proof, or it breaks a claim:\n%s", p.text)
		}
	}
}

func TestEveryExerciseIsOpenAndHasASolution(t *testing.T) {
	exercises := func(text, state string) (numbers []string) {
		for _, found := range regexp.MustCompile(`Exercise (\S+) is `+state).FindAllStringSubmatch(text, -1) {
			numbers = append(numbers, found[1])
		}
		return numbers
	}
	for i, solutions := range pages(t, "workshop/solutions.ipynb") {
		var asked []string
		for _, name := range []string{"1-testing", "2-bounds", "3-smt", "4-repair"} {
			asked = append(asked, exercises(pages(t, "workshop/"+name+".ipynb")[i].text, "open")...)
		}
		if solved := exercises(solutions.text, "right"); len(asked) != 10 || strings.Join(solved, " ") != strings.Join(asked, " ") {
			t.Errorf("the exercises are %v, and the accepted solutions %v", asked, solved)
		}
		if wrong := exercises(solutions.text, "not right yet. Hint"); len(wrong) != 1 {
			t.Errorf("the one wrong answer should get a hint, but these do: %v", wrong)
		}
	}
}
