package fakeslack_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

func (f *fixture) socketURL() string {
	f.t.Helper()
	_, url, err := f.api.StartSocketModeContext(f.ctx)
	check(f.t, err)
	return url
}

func (f *fixture) tryDial(url string) (*websocket.Conn, error) {
	conn, resp, err := new(websocket.Dialer).DialContext(f.ctx, url, nil)
	if resp != nil {
		_ = resp.Body.Close()
	}
	if err == nil {
		f.t.Cleanup(func() { _ = conn.Close() })
	}
	return conn, err
}

func (f *fixture) dial() *websocket.Conn {
	f.t.Helper()
	conn, err := f.tryDial(f.socketURL())
	check(f.t, err)
	return conn
}

func readFrame(t *testing.T, conn *websocket.Conn) (frame socketmode.Request) {
	t.Helper()
	check(t, conn.ReadJSON(&frame))
	return frame
}

func TestClientReconnects(t *testing.T) {
	f, _ := overSocket(t)
	for _, interrupt := range []func(){f.DropSockets, f.RequestRefresh} {
		interrupt()
		check(t, f.WaitConnected(f.ctx))
		f.must(f.Command(f.ctx, help))
	}
	equal(t, f.Refusals(), nil)
}

func TestRefreshEndsDeliveries(t *testing.T) {
	f := onLoopback(t)
	conn := f.dial()
	equal(t, readFrame(t, conn).Type, "hello")
	f.RequestRefresh()
	frame := readFrame(t, conn)
	equal(t, []string{frame.Type, frame.Reason}, []string{"disconnect", "refresh_requested"})
	_, err := f.Command(f.ctx, help)
	wantError(t, err, "no Socket Mode connection")
}

func TestPingsKeepComing(t *testing.T) {
	conn := onLoopback(t, fakeslack.WithPingInterval(time.Millisecond)).dial()
	enough, pings := errors.New("enough"), 0
	conn.SetPingHandler(func(string) error {
		pings++
		if pings == 3 {
			return enough
		}
		return nil
	})
	check(t, conn.SetReadDeadline(time.Now().Add(4*time.Second)))
	readFrame(t, conn)
	_, _, err := conn.ReadMessage()
	wantError(t, err, enough.Error())
}

func TestConnectionLimits(t *testing.T) {
	f := onLoopback(t)
	url := f.socketURL()
	_, err := f.tryDial(url)
	check(t, err)
	_, err = f.tryDial(url)
	wantError(t, err, "bad handshake")
	equal(t, f.lastRefusal().Code, "invalid_ticket")

	for range 9 {
		f.dial()
	}
	_, err = f.tryDial(f.socketURL())
	wantError(t, err, "bad handshake")
	equal(t, f.lastRefusal().Code, "too_many_websockets")
}

func TestBadAcksAreDropped(t *testing.T) {
	f := onLoopback(t)
	f.dial() // a second instance, dialling later, takes the delivery from this one
	conn := f.dial()
	readFrame(t, conn)
	result := make(chan error)
	go func() {
		_, err := f.Command(f.ctx, help)
		result <- err
	}()

	id := readFrame(t, conn).EnvelopeID
	check(t, conn.WriteJSON(socketmode.Response{EnvelopeID: id, Payload: slack.Msg{Text: strings.Repeat("x", 20_480)}}))
	check(t, conn.WriteJSON(socketmode.Response{EnvelopeID: "other"}))
	check(t, conn.WriteJSON(socketmode.Response{EnvelopeID: id}))
	check(t, <-result)

	var codes []string
	for _, r := range f.Refusals() {
		codes = append(codes, r.Code)
	}
	equal(t, codes, []string{"ack_too_large", "unknown_envelope"})
	equal(t, f.Messages(), nil)
}

func TestGivingUpIsNotALateAck(t *testing.T) {
	f, a := overSocket(t)
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	a.onDelivery(func() (any, bool) { cancel(); return nil, false })
	_, err := f.Command(ctx, help)
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, f.Refusals(), nil)
}
