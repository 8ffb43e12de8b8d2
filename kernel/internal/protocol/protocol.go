// Package protocol reads and writes Jupyter's messages on ZeroMQ sockets.
package protocol

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Version is the version of Jupyter's protocol that is spoken.
const Version = "5.3"

var delimiter = []byte("<IDS|MSG>")

// A Connection is a connection file: where a kernel listens, and its key.
type Connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Scheme    string `json:"signature_scheme"`
	Key       string `json:"key"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	Stdin     int    `json:"stdin_port"`
	IOPub     int    `json:"iopub_port"`
	Heartbeat int    `json:"hb_port"`
}

// ReadConnection reads a connection file.
func ReadConnection(path string) (c Connection, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s is not a connection file: %w", path, err)
	}
	if c.Key != "" && c.Scheme != "hmac-sha256" {
		return c, fmt.Errorf("%s: the signature scheme is %q, and only hmac-sha256 is supported", path, c.Scheme)
	}
	return c, nil
}

// Address returns the endpoint of one of the ports.
func (c Connection) Address(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", c.IP, port)
	}
	return fmt.Sprintf("tcp://%s:%d", c.IP, port)
}

// A Message is one message. Its parts stay as they came, so that passing it on changes nothing.
type Message struct {
	Route                             [][]byte // the peer on a router socket, or the topic
	Header, Parent, Metadata, Content json.RawMessage
	Buffers                           [][]byte
}

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

func parseHeader(raw json.RawMessage) (h header) {
	_ = json.Unmarshal(raw, &h) // a broken header has no type, and its message is ignored
	return h
}

var session = rand.Text()

// New returns a message whose content, which must have a JSON form, answers parent if there is one.
func New(kind string, content any, parent *Message) *Message {
	m := &Message{Parent: []byte("{}"), Metadata: []byte("{}")}
	m.Header, _ = json.Marshal(header{rand.Text(), kind, session, "uintlab", time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version})
	m.Content, _ = json.Marshal(content)
	if parent != nil {
		m.Route, m.Parent = parent.Route, parent.Header
	}
	return m
}

// Type returns the message's type, such as "execute_request".
func (m *Message) Type() string { return parseHeader(m.Header).Type }

// Answers reports whether request is m's parent.
func (m *Message) Answers(request *Message) bool {
	return parseHeader(m.Parent).ID == parseHeader(request.Header).ID
}

// Decode reads the content into v. What does not fit v is left as it was.
func (m *Message) Decode(v any) { _ = json.Unmarshal(m.Content, v) }

// A Socket signs what it sends and checks what it receives.
type Socket struct {
	zmq4.Socket
	Key string
	mu  sync.Mutex
}

func (s *Socket) sign(parts [][]byte) []byte {
	if s.Key == "" {
		return nil
	}
	mac := hmac.New(sha256.New, []byte(s.Key))
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// Write sends m. A peer that has gone misses it, as with any ZeroMQ socket.
func (s *Socket) Write(m *Message) {
	parts := [][]byte{m.Header, m.Parent, m.Metadata, m.Content}
	frames := slices.Concat(m.Route, [][]byte{delimiter, s.sign(parts)}, parts, m.Buffers)
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.SendMulti(zmq4.NewMsgFrom(frames...))
}

func (s *Socket) parse(frames [][]byte) (*Message, error) {
	i := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	if i < 0 || len(frames) < i+6 {
		return nil, errors.New("it is incomplete")
	}
	parts := frames[i+2 : i+6]
	if s.Key != "" && !hmac.Equal(frames[i+1], s.sign(parts)) {
		return nil, errors.New("its signature is wrong")
	}
	return &Message{frames[:i], parts[0], parts[1], parts[2], parts[3], frames[i+6:]}, nil
}

// Serve calls handle with each message that is signed with the key, until done is closed.
func (s *Socket) Serve(done <-chan struct{}, handle func(*Message)) {
	for {
		raw, err := s.Recv()
		select {
		case <-done:
			return
		default:
		}
		if err != nil { // one peer has left
			continue
		}
		if m, err := s.parse(raw.Frames); err != nil {
			fmt.Fprintln(os.Stderr, "uintlab: a message was ignored:", err)
		} else {
			handle(m)
		}
	}
}
