package lesson_test

import (
	"fmt"

	"github.com/uintlab/uintlab/lesson"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func ExampleTiny() {
	fmt.Println(uint.Must(uint.Verify(uint.Must(lesson.Tiny()), uint.Formula("true", "y <= 2.5"))).Verdict)
	// Output: holds
}

func ExampleIntervals() {
	fmt.Println(uint.Must(lesson.Intervals()).Title.Text)
	// Output: Intervals: y is from -9 to 10, so y ≤ 2.5 is not proved
}

func ExampleLinear() {
	fmt.Println(uint.Must(lesson.Linear(1)).Title.Text)
	// Output: Linear bounds on 2 pieces: y is from -1 to 2, so y ≤ 2.5 is proved
}

func ExampleJobs() {
	m := uint.Must(models.Scheduler())
	fmt.Println(uint.Must(lesson.Jobs(m, m.Sample(0))).Title.Text)
	// Output: The scheduler picks stage 7. Blue stages could also run, and grey ones cannot
}

func ExampleCheck() {
	fmt.Println(lesson.Check("3.1", nil))
	fmt.Println(lesson.Check("3.1", 3))
	// Output:
	// ○ Exercise 3.1 is open: put your answer in place of nil.
	// ✗ Exercise 3.1 is not right yet. Hint: a ReLU needs a case split only if it bends inside the region.
}
