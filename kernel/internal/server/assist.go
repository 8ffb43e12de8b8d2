package server

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/uintlab/uintlab/kernel/internal/protocol"
	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// A question is a request about the code at a cursor.
type question struct {
	Code   string `json:"code"`
	Cursor int    `json:"cursor_pos"` // in code points; GoNB counts UTF-16 units
	Detail int    `json:"detail_level"`
}

func readQuestion(request *protocol.Message) (q question) {
	request.Decode(&q)
	q.Cursor = max(0, min(q.Cursor, len([]rune(q.Code))))
	return q
}

// askAtCursor puts the question to GoNB, with the notebook's declarations around the cell,
// and returns the cursor that GoNB was given.
func (k *kernel) askAtCursor(ctx context.Context, kind string, q question, reply any) int {
	if k.restartIfStopped(ctx) != nil { // the next cell says why
		return 0
	}
	cursor := len(string([]rune(q.Code)[:q.Cursor]))
	line := q.Code[strings.LastIndex(q.Code[:cursor], "\n")+1:]
	if c := translate.Split(q.Code); !isForGoNB(c) && !strings.HasPrefix(line, "%") && !strings.HasPrefix(line, "!") {
		q.Code, cursor = breakLine(k.notebook.Surround(ctx, c, cursor))
	} else {
		q.Code, cursor = "%help", 1 // GoNB explains its magics, and completes nothing
	}
	q.Cursor = len(utf16.Encode([]rune(q.Code[:cursor])))
	if m, err := k.gonb.Load().ask(ctx, kind, q, nil); err == nil {
		m.Decode(reply)
	}
	return q.Cursor
}

var afterNonASCII = regexp.MustCompile(`[^\x00-\x7f].*[-+*/,({\[=<>&|:]`)

// breakLine starts a new line between the cursor and any letter such as ε
// before it, since GoNB gives gopls the column in bytes.
func breakLine(code string, cursor int) (string, int) {
	start := strings.LastIndex(code[:cursor], "\n") + 1
	if match := afterNonASCII.FindStringIndex(code[start:cursor]); match != nil {
		return code[:start+match[1]] + "\n" + code[start+match[1]:], cursor + 1
	}
	return code, cursor
}

func (k *kernel) complete(ctx context.Context, request *protocol.Message) content {
	var reply struct {
		Matches []string
		Start   int `json:"cursor_start"`
	}
	q := readQuestion(request)
	end := k.askAtCursor(ctx, "complete_request", q, &reply)
	matches, start := []string{}, q.Cursor
	for _, match := range reply.Matches {
		if !translate.IsGenerated(match) && !slices.Contains(matches, translate.Tidy(match)) {
			matches, start = append(matches, translate.Tidy(match)), max(0, q.Cursor-(end-reply.Start))
		}
	}
	return content{"status": "ok", "matches": matches, "cursor_start": start, "cursor_end": q.Cursor, "metadata": content{}}
}

func (k *kernel) inspect(ctx context.Context, request *protocol.Message) content {
	var reply struct{ Data map[string]string }
	k.askAtCursor(ctx, "inspect_request", readQuestion(request), &reply)
	data := content{}
	for kind, text := range reply.Data {
		if text != "" {
			data[kind], data["text/plain"] = translate.Tidy(text), translate.Tidy(text)
		}
	}
	return content{"status": "ok", "found": len(data) > 0, "data": data, "metadata": content{}}
}
