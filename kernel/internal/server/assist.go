package server

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/uintlab/uintlab/kernel/internal/protocol"
	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// A question is a request about the code at a cursor.
type question struct {
	Code   string `json:"code"`
	Cursor int    `json:"cursor_pos"` // in code points
	offset int    // of the cursor, in bytes
}

func readQuestion(request *protocol.Message) (q question) {
	request.Decode(&q)
	q.Cursor = max(0, min(q.Cursor, len([]rune(q.Code))))
	q.offset = len(string([]rune(q.Code)[:q.Cursor]))
	return q
}

func (q question) isOnMagic() bool {
	line := q.Code[strings.LastIndex(q.Code[:q.offset], "\n")+1:]
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "!")
}

func (q question) isAboutGo() bool { return !q.isOnMagic() && isGo(translate.Split(q.Code)) }

func (k *kernel) complete(ctx context.Context, request *protocol.Message) content {
	q, typed, matches := readQuestion(request), "", []string{}
	if q.isAboutGo() {
		var found []string
		typed, found = k.notebook.Complete(ctx, q.Code, q.offset)
		matches = append(matches, found...)
	}
	start := q.Cursor - utf8.RuneCountInString(typed)
	return content{"status": "ok", "matches": matches, "cursor_start": start, "cursor_end": q.Cursor, "metadata": content{}}
}

func (k *kernel) inspect(ctx context.Context, request *protocol.Message) content {
	q, reply := readQuestion(request), struct{ Data content }{content{}}
	if q.isAboutGo() {
		if help := k.notebook.Help(ctx, q.Code, q.offset); help != "" {
			reply.Data["text/plain"] = help
		}
	} else if q.isOnMagic() { // GoNB explains its magics
		if m, err := k.gonb.Load().ask(ctx, "inspect_request", content{"code": "%help", "cursor_pos": 1, "detail_level": 0}, nil); err == nil {
			m.Decode(&reply)
		}
	}
	return content{"status": "ok", "found": len(reply.Data) > 0, "data": reply.Data, "metadata": content{}}
}
