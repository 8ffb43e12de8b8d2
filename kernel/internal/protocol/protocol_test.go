package protocol

import (
	"bytes"
	"encoding/json"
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

// FuzzMessage reads frames, which are parted by NUL here. Whatever is read must get a well-formed answer.
func FuzzMessage(f *testing.F) {
	f.Add("peer\x00<IDS|MSG>\x00\x00{\"msg_id\":\"1\",\"msg_type\":\"execute_request\"}\x00{}\x00{}\x00{\"code\":\"1\"}\x00buffer")
	f.Add("<IDS|MSG>\x00\x00{\"msg_type\":7}\x00null\x00\x00[")
	f.Add("<IDS|MSG>\x00<IDS|MSG>")
	f.Fuzz(func(t *testing.T, wire string) {
		frames := bytes.Split([]byte(wire), []byte{0})
		if _, err := (&Socket{Key: "key"}).parse(frames); err == nil {
			t.Error("a message that was not signed was read")
		}
		m, err := (&Socket{}).parse(frames)
		if err != nil {
			return
		}
		var content struct{ Code string }
		m.Decode(&content)
		reply := New(m.Type(), content, m)
		if !reply.Answers(m) || reply.Type() != m.Type() || !json.Valid(reply.Content) || len(m.Route)+6+len(m.Buffers) != len(frames) {
			t.Errorf("read %q, and answered %q", m, reply)
		}
	})
}
