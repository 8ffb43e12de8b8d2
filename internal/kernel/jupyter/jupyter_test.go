package jupyter

import (
	"slices"
	"testing"
)

func TestOnlyWholeSignedMessagesAreRead(t *testing.T) {
	request := New("execute_request", map[string]string{"code": "1"}, nil)
	reply := New("execute_reply", struct{}{}, request)
	socket, parts := &Socket{Key: "key"}, [][]byte{reply.Header, reply.Parent, reply.Metadata, reply.Content}
	frames := slices.Concat([][]byte{[]byte("peer"), delimiter, socket.sign(parts)}, parts)
	m, err := socket.parse(frames)
	if err != nil || m.Type() != "execute_reply" || !m.Answers(request) || m.Answers(reply) || string(m.Route[0]) != "peer" {
		t.Fatalf("read %+v, error %v", m, err)
	}
	if _, err := (&Socket{Key: "other"}).parse(frames); err == nil {
		t.Error("a message signed with another key was read")
	}
	for n := range frames {
		if _, err := socket.parse(frames[:n]); err == nil {
			t.Errorf("the first %d frames were read as a message", n)
		}
	}
}
