package samples

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

var (
	names = []string{"buffer", "send_ratio"}
	rows  = [][]float64{{1.5, -2}, {0.25, 1200}}
)

func readText(t testing.TB, content string, names []string) (Table, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, columnsOf(names))
}

func decoded(content string, want Columns) (Table, error) {
	f, err := decode(strings.NewReader(content), want, Roles{})
	if err != nil {
		return Table{}, err
	}
	return f.consume(want)
}

// columnsOf asks for the named columns, or for any two.
func columnsOf(names []string) Columns {
	want := make(Columns, max(len(names), 2))
	for i, name := range names {
		want[i].Name = name
	}
	return want
}

func npy(header string, order binary.ByteOrder, values any) string {
	body, _ := binary.Append(nil, order, values)
	return fmt.Sprintf("%s\x01\x00%c\x00%s%s", npyMagic, len(header), header, body)
}

func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

var sameTable = map[string]string{
	"plain":          "buffer,send_ratio\n1.5,-2\n0.25,1200\n",
	"no header":      "1.5,-2\n0.25,1.2e3",
	"Windows":        "\ufeffbuffer,send_ratio\r\n1.5,-2\r\n0.25,1200\r\n\r\n",
	"old Mac":        "buffer,send_ratio\r1.5,-2\r0.25,1200\r",
	"decimal commas": "sep=;\nbuffer;send_ratio\n1,5;-2\n0,25;1200\n;\n",
	"UTF-16 tabs":    utf16("buffer\tsend_ratio\n1.5\t-2\n0.25\t1200\n"),
	"title":          "Link trace,,\n\nbuffer,send_ratio,\n1.5,-2,\n,,\n0.25,1200,\n",
	"only a title":   "Link trace\n1.5,\u22122\n0.25,1200\n",
	"quotes":         "\"buffer\", \"send_ratio\"\n\"1.5\", \"-2\"\n\"0.25\", \"1200\"\n",
	"pandas":         ",buffer,send_ratio,label\n0,1.5,-2,a\n1,0.25,1200,b\n",
	"pandas unnamed": ",0,1\n0,1.5,-2\n1,0.25,1200\n",
	"pasted":         "```csv\nbuffer,send_ratio\n1.5,-2\n0.25,1200\n```\n",
	"savetxt":        "# buffer send_ratio\n1.5e+00 -2.0e+00\n2.5e-01 1.2e+03\n",
	"npy":            npy("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 2), }", binary.LittleEndian, []float64{1.5, -2, 0.25, 1200}),
	"npy transposed": npy("{'descr': '>f4', 'fortran_order': True, 'shape': (2, 1, 2), }", binary.BigEndian, []float32{1.5, 0.25, -2, 1200}),
}

func TestEverySpellingGivesTheSameRows(t *testing.T) {
	for name, content := range sameTable {
		for _, wanted := range [][]string{names, nil} {
			if got, err := readText(t, content, wanted); err != nil || !reflect.DeepEqual(got.Rows, rows) {
				t.Errorf("%s, columns %v: got %v, %v", name, wanted, got.Rows, err)
			}
		}
	}
}

func TestColumnsAreFoundByName(t *testing.T) {
	got, err := readText(t, "time,Send Ratio ,BUFFER\n7,-2,1.5\n8,1200,0.25\n", names)
	if err != nil || !reflect.DeepEqual(got.Rows, rows) {
		t.Errorf("got %v, %v", got.Rows, err)
	}
}

func TestLogsAreReadAndSayWhatWasLeftOut(t *testing.T) {
	for content, leftOut := range map[string]string{
		"a,b\nTrue,50%\nFalse,200%\n":                              "",
		"1 0.5\n# 9 9\n0 2 # warm\n":                               "",
		"when,a,b\n2024-05-01 10:00,1,0.5\n2024-05-01 10:01,0,2\n": `column "when"`,
		"timestamp,a,b\n1700000000,1,0.5\n1700000001,0,2\n":        `column "timestamp"`,
		"a,b\n1,0.5\n7,\n0,2\nNaN,3\n":                             "lines 3, 5, for an empty cell",
		"host,a,b\nn1,1,0.5\nn2,0,2\nTotal,1,2.5\n":                `line 4, which sums up the others as "Total"; column "host"`,
	} {
		got, err := readText(t, content, nil)
		if err != nil || !reflect.DeepEqual(got.Rows, [][]float64{{1, 0.5}, {0, 2}}) || strings.Join(got.LeftOut, "; ") != leftOut {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
}

func TestNoColumnFillsInForAnother(t *testing.T) {
	for _, content := range []string{"a,wifi,label\n1,True,0\n", "a,kind,b\n1,x,0\n2,x,1\n", "a,label\n1,0\n", "a,loss,ts2\n1,5%,7\n"} {
		if got, err := readText(t, content, nil); !errors.Is(err, ErrWhichColumns) {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
	defaults := Columns{{Name: "x0", Optional: true}, {Name: "x1", Optional: true}}
	for content, want := range map[string][]float64{"x1,x2\n1,2\n": {1, 2}, "x1,x0\n1,2\n": {2, 1}} {
		if got, err := decoded(content, defaults); err != nil || !slices.Equal(got.Rows[0], want) {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
}

func TestARowOfUnitsUnderANamedHeaderIsNoSample(t *testing.T) {
	got, err := readText(t, "buffer,send_ratio\ns,\n1.5,-2\n0.25,1200\n", names)
	if err != nil || !reflect.DeepEqual(got.Rows, rows) || got.Gaps != nil || len(got.LeftOut) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestIntegerArraysKeepTheirSign(t *testing.T) {
	got, err := readText(t, npy("{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }", binary.LittleEndian, []int16{-3, 300}), nil)
	if err != nil || !reflect.DeepEqual(got.Rows, [][]float64{{-3, 300}}) {
		t.Errorf("got %v, %v", got.Rows, err)
	}
}

func TestDoubtfulTablesAreRefusedWithTheCause(t *testing.T) {
	array := func(descr, shape string) string {
		return npy("{'descr': '"+descr+"', 'shape': ("+shape+")}", binary.LittleEndian, []float64{1, 2, 3})
	}
	for content, cause := range map[string]string{
		"":                                        "the file is empty",
		"buffer,send_ratio\n":                     "no rows",
		"buffer,rate\n1,2\n":                      `line 1: the header needs one column "send_ratio", and has 0`,
		"a,b\n1,2\n":                              `needs one column "buffer"`,
		"buffer,buffer,send_ratio\n1,2,3\n":       "and has 2",
		"buffer,send_ratio\n1,2\n,3\n,4\n":        `line 4, column "buffer": the cell is empty`,
		"buffer,send_ratio\n1,inf\n":              "not a finite number",
		"buffer,send_ratio\n1,2\n1,2024-05-01\n":  "a date or a time",
		"buffer,send_ratio\n1,2%\n1,3\n":          "write them alike",
		"buffer,send_ratio\n1,1\n2,2\n3,4\n6,7\n": "line 5 is the sum of the rows above it",
		"buffer,send_ratio\n1,2,500\n":            "line 2 has 3 cells",
		"buffer;send_ratio\n1;2,500\n":            "cannot be read for sure",
		"buffer;send_ratio\n1,5;2.500\n":          "cannot be read for sure",
		"a,b\ns,%\n1,2\n":                         "lines 1 and 2 could both be the header",
		"1,2,3\n4,5,6\n":                          "3 columns of numbers",
		"PK\x03\x04":                              "Excel",
		"\x08\x00\x01":                            "binary",
		array("<f8", "1, 3"):                      "each sample needs 2",
		array("<f8", "2, 2"):                      "cut short",
		array("<f8", "99999999999999999999,2"):    "cut short",
		array("|O", "1, 2"):                       "astype",
	} {
		if _, err := readText(t, content, names); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", content, err, cause)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range sameTable {
		f.Add(content, true)
	}
	f.Fuzz(func(t *testing.T, content string, named bool) {
		wanted := names
		if !named {
			wanted = nil
		}
		table, err := decoded(content, columnsOf(wanted))
		if err != nil {
			return
		}
		if len(table.Rows) == 0 || slices.ContainsFunc(table.Rows, func(row []float64) bool { return len(row) != 2 || math.IsNaN(row[0]-row[0]+row[1]-row[1]) }) {
			t.Errorf("got %v and no error", table.Rows)
		}
		if strings.HasPrefix(content, npyMagic) || !utf8.ValidString(content) || strings.ContainsAny(content, "\r\ufeff") {
			return
		}
		if again, err := decoded("\ufeff"+strings.ReplaceAll(content, "\n", "\r\n"), columnsOf(wanted)); err != nil || !reflect.DeepEqual(again, table) {
			t.Errorf("got %v, but as Windows saves it %v, %v", table, again, err)
		}
	})
}

func TestHugeTablesAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	for want, content := range map[string]string{
		"line 1 has 5000001 cells": strings.Repeat("0,", 5_000_000) + "0",
		"use a part of the data":   npy("{'descr': '<f8', 'shape': (200000000, 2)}", binary.LittleEndian, []float64{1}),
		"no rows":                  strings.Repeat(",\n", 1<<22),
	} {
		var err error
		if used := testenv.Allocated(func() { _, err = decoded(content, columnsOf(nil)) }); err == nil || !strings.Contains(err.Error(), want) || used > 8<<20+8*len(content) {
			t.Errorf("want %q, got %v after allocating %d MiB", want, err, used>>20)
		}
	}
}

// longTable has more rows than a block, and more numbers in a column than keep their spelling.
func longTable(rows int) (content string, want [][]float64) {
	var text strings.Builder
	text.WriteString("id,buffer,send_ratio\n")
	for k := range rows {
		want = append(want, []float64{float64(k) / 8, -float64(k % 7)})
		fmt.Fprintf(&text, "r%d,%.4f,%d\n", k%100, want[k][0], -(k % 7))
	}
	return text.String(), want
}

func TestALongTableIsReadAsAShortOneAndLeavesNoGarbage(t *testing.T) {
	const rows = 400_000
	content, want := longTable(rows)
	for name, spelt := range map[string]string{
		"plain":          content,
		"decimal commas": strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(content),
		"with a total":   content + "id,buffer,send_ratio\n# the end\nTotal,\"1,5\",2\n",
	} {
		var got Table
		var err error
		used := testenv.Allocated(func() { got, err = decoded(spelt, columnsOf(names)) })
		if err != nil || !slices.EqualFunc(got.Rows, want, slices.Equal) || used > 16<<20+rows*(3*8+24) {
			t.Errorf("%s: got %d rows and %v, after allocating %d MiB", name, len(got.Rows), err, used>>20)
		}
	}
	content, _ = longTable(30_000)
	for last, cause := range map[string]string{
		"r,1.5,two\n":     `line 30002, column "send_ratio": "two" is not a finite number`,
		"r,\"1,5\",2\n":   `line 30002, column "buffer": "1,5" cannot be read for sure`,
		"r,50%,2\n":       "a percentage on line 30002",
		"r,1,2,3\n":       "line 30002 has 4 cells",
		"caf\xe9,1,2\n":   "line 30002 is not UTF-8",
		"r,1,2\x00\x00\n": "binary",
	} {
		if _, err := decoded(content+last, columnsOf(names)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", last, err, cause)
		}
	}
}

func TestCategoriesThatLookLikeNumbersKeepTheirSpelling(t *testing.T) {
	want := Columns{{Name: "kernel", Categories: Categories{Names: []string{"5.1", "5.10", "None"}, OnlyByName: true}}}
	got, err := decoded("kernel\n5.10\n5.1\nNone\n", want)
	if err != nil || !reflect.DeepEqual(got.Rows, [][]float64{{1}, {0}, {2}}) {
		t.Errorf("got %v, %v", got.Rows, err)
	}
}
