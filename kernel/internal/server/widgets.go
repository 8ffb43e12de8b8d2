package server

import (
	"crypto/rand"
	"maps"
	"sync"

	"github.com/uintlab/uintlab/kernel/internal/protocol"
)

// The server speaks Jupyter's widget protocol itself, since a widget outlives the process of its cell.
const (
	widgetTarget   = "jupyter.widget"
	widgetProtocol = `{"version":"2.1.0"}`
	widgetModule   = "@jupyter-widgets/controls"
	moduleVersion  = "2.0.0"
	widgetView     = "application/vnd.jupyter.widget-view+json"
	gonbTarget     = "gonb_comm" // of GoNB's own widgets
)

// A widget is a model that the kernel shares with each open page, over a comm.
type widget struct {
	id    string
	state content
	moved func(value float64) // nil if the user cannot change it
}

func (w *widget) reference() string { return "IPY_MODEL_" + w.id }

// widgets are the open ones. The lock guards their states too.
type widgets struct {
	sync.Mutex
	byID map[string]*widget
}

// openWidget makes a widget of one of Jupyter's kinds, such as "IntSlider".
func (k *kernel) openWidget(kind string, state content, moved func(float64), parent *protocol.Message) *widget {
	w := &widget{rand.Text(), content{"_model_name": kind + "Model", "_model_module": widgetModule, "_model_module_version": moduleVersion}, moved}
	maps.Copy(w.state, state)
	k.widgets.Lock()
	defer k.widgets.Unlock()
	k.widgets.byID[w.id] = w
	m := protocol.New("comm_open", content{"comm_id": w.id, "target_name": widgetTarget, "data": content{"state": w.state, "buffer_paths": []any{}}}, parent)
	m.Metadata = []byte(widgetProtocol)
	k.forward(m)
	return w
}

// sendState needs the lock.
func (k *kernel) sendState(w *widget, method string, state content, parent *protocol.Message) {
	maps.Copy(w.state, state)
	k.publish("comm_msg", content{"comm_id": w.id, "data": content{"method": method, "state": state, "buffer_paths": []any{}}}, parent)
}

func (k *kernel) setWidget(w *widget, state content, parent *protocol.Message) {
	k.widgets.Lock()
	defer k.widgets.Unlock()
	k.sendState(w, "update", state, parent)
}

func (k *kernel) closeComm(id string, parent *protocol.Message) {
	k.widgets.Lock()
	defer k.widgets.Unlock()
	delete(k.widgets.byID, id)
	k.publish("comm_close", content{"comm_id": id, "data": content{}}, parent)
}

// A commMessage is the content of any message about comms.
type commMessage struct {
	ID     string `json:"comm_id"`
	Target string `json:"target_name"`
	Data   struct {
		Method string
		State  struct{ Value *float64 }
	}
}

// answerComm does not wait for the running cell. A page that has been reloaded lists the comms, and asks each for its state.
func (k *kernel) answerComm(request *protocol.Message) {
	var m commMessage
	request.Decode(&m)
	k.widgets.Lock()
	w := k.widgets.byID[m.ID]
	k.widgets.Unlock()
	k.meanwhile(request, func() {
		switch kind := request.Type(); {
		case kind == "comm_info_request":
			k.shell.Write(protocol.New("comm_info_reply", content{"status": "ok", "comms": k.listComms(m.Target)}, request))
		case kind == "comm_open" && m.Target != gonbTarget:
			k.closeComm(m.ID, request)
		case w == nil:
			pass(request, k.gonb.Load().shell)
		case kind == "comm_close":
			k.closeComm(m.ID, request)
		default:
			k.answerWidget(w, m, request)
		}
	})
}

func (k *kernel) listComms(target string) content {
	k.widgets.Lock()
	defer k.widgets.Unlock()
	comms := content{}
	for id := range k.widgets.byID {
		if target == "" || target == widgetTarget {
			comms[id] = content{"target_name": widgetTarget}
		}
	}
	return comms
}

func (k *kernel) answerWidget(w *widget, m commMessage, request *protocol.Message) {
	k.widgets.Lock()
	defer k.widgets.Unlock()
	switch value := m.Data.State.Value; {
	case m.Data.Method == "request_state":
		k.sendState(w, "update", w.state, request)
	case m.Data.Method == "update" && value != nil && w.moved != nil:
		k.sendState(w, "echo_update", content{"value": *value}, request) // for other pages
		w.moved(*value)
	}
}
