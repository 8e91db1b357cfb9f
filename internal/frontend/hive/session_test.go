package hive

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/wire"
)

func TestTheTransportSaysWhoTheUserIs(t *testing.T) {
	g := start(t, Config{})
	for name, c := range map[string]struct {
		peer          *peer
		claimed, want string
	}{
		"SASL":               {g.dial(wire.SASL, "ann"), "root", "ann"},
		"SASL with no name":  {g.dial(wire.SASL, ""), "root", "anonymous"},
		"NOSASL":             {g.dial(wire.Unframed, ""), "bob", "bob"},
		"NOSASL and no name": {g.dial(wire.Unframed, ""), "", "anonymous"},
		"HTTP":               {g.dialHTTP("cy"), "root", "cy"},
		"HTTP with no login": {g.dialHTTP(""), "di", "di"},
	} {
		p := c.peer.open(&hs.TOpenSessionReq{ClientProtocol: jdbc, Username: &c.claimed})
		reply := must(p.GetInfo(p.ctx, &hs.TGetInfoReq{SessionHandle: p.session, InfoType: hs.TGetInfoType_CLI_USER_NAME}))
		if got := reply.InfoValue.GetStringValue(); got != c.want {
			t.Errorf("%s: the user is %q, want %q", name, got, c.want)
		}
	}
}

func TestTheOlderProtocolVersionIsSpoken(t *testing.T) {
	p := start(t, Config{}).dial(wire.SASL, "ann")
	for asked, want := range map[hs.TProtocolVersion]hs.TProtocolVersion{python: python, jdbc: jdbc, 99: newestVersion} {
		reply := must(p.OpenSession(p.ctx, &hs.TOpenSessionReq{ClientProtocol: asked}))
		if wantSuccess(t, reply.Status); reply.ServerProtocolVersion != want {
			t.Errorf("asked for %d, got %d, want %d", asked, reply.ServerProtocolVersion, want)
		}
	}
	wantFailure(t, must(p.OpenSession(p.ctx, &hs.TOpenSessionReq{ClientProtocol: python - 1})).Status, "V5 is not supported")
}

func TestTheClientKeepsItsFetchSize(t *testing.T) {
	p := start(t, Config{}).dial(wire.SASL, "ann")
	for chosen, want := range map[string]string{"50": "50", "0": defaultFetchSize, "many": defaultFetchSize, "9999999999": defaultFetchSize} {
		reply := must(p.OpenSession(p.ctx, &hs.TOpenSessionReq{ClientProtocol: jdbc, Configuration: map[string]string{"set:hiveconf:" + fetchSizeKey: chosen}}))
		if got := reply.Configuration[fetchSizeKey]; got != want {
			t.Errorf("chose %s, got %q, want %s", chosen, got, want)
		}
	}
}

func TestAFailedOpenLeavesTheConnectionUsable(t *testing.T) {
	p := start(t, Config{}).dial(wire.SASL, "ann")
	reply := must(p.OpenSession(p.ctx, &hs.TOpenSessionReq{ClientProtocol: python, Configuration: map[string]string{"bad": ""}}))
	if wantFailure(t, reply.Status, "The setting is bad."); reply.SessionHandle != nil {
		t.Error("a refused client got a handle")
	}
	p.open(&hs.TOpenSessionReq{ClientProtocol: python})
}

func TestDisconnectingClosesSessionsUnlessToldOtherwise(t *testing.T) {
	for name, c := range map[string]struct {
		keep     bool
		settings map[string]string
		survives bool
	}{
		"by default":             {},
		"the server keeps":       {keep: true, survives: true},
		"the client keeps":       {settings: map[string]string{session.CloseOnDisconnectKey: "FALSE"}, survives: true},
		"the client won't allow": {keep: true, settings: map[string]string{session.CloseOnDisconnectKey: "true"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := start(t, Config{KeepSessionsOnDisconnect: c.keep})
			p := g.dial(wire.SASL, "ann").open(&hs.TOpenSessionReq{ClientProtocol: jdbc, Configuration: c.settings})
			subject := p.session
			// This one is closed after the subject, so its end shows that the server has decided.
			p.open(&hs.TOpenSessionReq{ClientProtocol: jdbc, Configuration: map[string]string{session.CloseOnDisconnectKey: "true"}})
			p.begin("count 0 then wait")
			g.awaitWaiting(1)
			p.hangUp()
			g.awaitWaiting(0)

			p = g.dial(wire.SASL, "ann")
			p.session = subject
			if status := p.run("count 1").Status; c.survives {
				wantSuccess(t, status)
			} else {
				wantFailure(t, status, "Invalid SessionHandle")
			}
		})
	}
}

func TestAHandleNeedsItsSecret(t *testing.T) {
	p := start(t, Config{}).connect(jdbc)
	op := p.begin("count 1")
	op.OperationId.Secret[0]++
	wantFailure(t, p.status(op).Status, "Invalid OperationHandle")
	wantFailure(t, p.fetch(op, hs.TFetchOrientation_FETCH_NEXT, 1).Status, "Invalid OperationHandle")
	p.session.SessionId.Secret = nil
	wantFailure(t, p.run("count 1").Status, "Invalid SessionHandle")
}

func TestClosingASessionClosesItsOperations(t *testing.T) {
	g := start(t, Config{})
	p := g.connect(jdbc)
	op := p.begin("count 0 then wait")
	g.awaitWaiting(1)
	wantSuccess(t, must(p.SetClientInfo(p.ctx, &hs.TSetClientInfoReq{SessionHandle: p.session})).Status)
	wantSuccess(t, must(p.CloseSession(p.ctx, &hs.TCloseSessionReq{SessionHandle: p.session})).Status)
	g.awaitWaiting(0)
	wantFailure(t, p.status(op).Status, "Invalid OperationHandle")
	wantFailure(t, must(p.GetTables(p.ctx, &hs.TGetTablesReq{SessionHandle: p.session})).Status, "Invalid SessionHandle")
	wantFailure(t, must(p.GetInfo(p.ctx, &hs.TGetInfoReq{SessionHandle: p.session})).Status, "Invalid SessionHandle")
}

func TestEveryKindOfInformationHasAnAnswer(t *testing.T) {
	g := start(t, Config{})
	p := g.connect(jdbc)
	for kind := range hs.TGetInfoType_CLI_ODBC_KEYWORDS + 2 {
		known := !strings.Contains(kind.String(), "UNSET")
		if !known && kind%1000 != 7 {
			continue
		}
		reply := must(p.GetInfo(p.ctx, &hs.TGetInfoReq{SessionHandle: p.session, InfoType: kind}))
		if answered := reply.Status.StatusCode == hs.TStatusCode_SUCCESS_STATUS; answered != known || reply.InfoValue.CountSetFieldsTGetInfoValue() != 1 {
			t.Errorf("%s (%d): %v", kind, kind, reply)
		}
	}
	if work := g.Last(); work != nil {
		t.Errorf("GetInfo ran %v", work)
	}
}

func TestCallsThatAreNotServedLeaveTheConnectionUsable(t *testing.T) {
	g := start(t, Config{})
	for _, p := range []*peer{g.dial(wire.SASL, "ann"), g.dial(wire.Unframed, ""), g.dialHTTP("ann")} {
		p.open(&hs.TOpenSessionReq{ClientProtocol: python})
		args := &hs.TCLIServiceCloseOperationArgs{Req: &hs.TCloseOperationReq{OperationHandle: p.begin("count 1")}}
		_, err := p.Client_().Call(p.ctx, "CloseImpalaOperation", args, &hs.TCLIServiceCloseOperationResult{})
		if e, ok := errors.AsType[thrift.TApplicationException](err); !ok || e.TypeId() != thrift.UNKNOWN_METHOD {
			t.Errorf("an unknown method gave %v", err)
		}
		wantFailure(t, must(p.GetDelegationToken(p.ctx, &hs.TGetDelegationTokenReq{SessionHandle: p.session})).Status, "Delegation tokens")
		wantSuccess(t, p.run("count 1").Status)
	}
}
