package rest

import (
	"net/http"
	"strconv"

	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/wire/hiveterms"
)

func (a *API) openSession(w http.ResponseWriter, r *http.Request, v viewer) error {
	var request struct {
		Configs map[string]string `json:"configs"`
	}
	if err := decode(w, r, &request, false); err != nil {
		return err
	}
	s, err := a.Sessions.Open(r.Context(), session.Client{Identity: v.Identity, Protocol: Protocol, Settings: request.Configs})
	if err != nil {
		return err
	}
	return reply(w, object{"identifier": s.Handle().String(), "kyuubiInstance": a.instance()})
}

// visibleSession finds a session that the viewer may look at and close. To others it does not exist.
func (a *API) visibleSession(r *http.Request, v viewer) (*session.Session, error) {
	s, err := a.Sessions.SessionByID(idOf(r))
	if err == nil && !v.sees(s.User(), s.Owner().RealUser()) {
		return nil, session.MissingSession(session.Handle{ID: idOf(r)})
	}
	return s, err
}

// ownSession finds a session that the viewer may work in.
func (a *API) ownSession(r *http.Request, v viewer) (*session.Session, error) {
	s, err := a.visibleSession(r, v)
	if err != nil {
		return nil, err
	}
	return s, a.checkOpener(s, v)
}

// checkOpener keeps out the sessions of other protocols, whose clients alone know their secrets. Here the ID is the whole handle.
func (a *API) checkOpener(s *session.Session, v viewer) error {
	if s.Protocol() == Protocol {
		if _, err := a.Sessions.Session(s.Handle(), v.Identity); err == nil || s.Closed() {
			return err
		}
	}
	return refusal(http.StatusForbidden, "only whoever opened a session over REST may run statements in it and read their results")
}

func (a *API) closeSession(w http.ResponseWriter, r *http.Request, v viewer) error {
	s, err := a.visibleSession(r, v)
	if err != nil {
		return err
	}
	if s.Close(); s.Owner().RealUser() != v.User {
		a.recordStop(r, v, "a session of "+s.User())
	}
	return replyText(w, "Session %s is closed successfully.", s.Handle())
}

func (a *API) describeSession(w http.ResponseWriter, r *http.Request, v viewer) error {
	found, err := a.visibleSession(r, v)
	if err != nil {
		return err
	}
	s := a.sessionOf(found.Info())
	return reply(w, object{
		"sessionId": s.Identifier, "clientVersion": found.Version(), "sessionType": s.SessionType, "sessionName": "", "remoteSessionId": "",
		"engineId": a.engineIDs()[s.EngineName], "engineName": s.EngineName, "engineUrl": "",
		"user": s.User, "clientIp": s.IPAddr, "serverIp": s.Node, "conf": s.Conf,
		"eventTime": s.CreateTime, "openedTime": s.CreateTime, "startTime": s.CreateTime, "endTime": -1,
		"totalOperations": s.TotalOperations, "exception": nil,
	})
}

func (a *API) sessionInfo(w http.ResponseWriter, r *http.Request, v viewer) error {
	s, err := a.visibleSession(r, v)
	if err != nil {
		return err
	}
	code, err := strconv.ParseInt(r.PathValue("type"), 10, 32)
	value := hiveterms.Info(hs.TGetInfoType(code), s.User())
	if err != nil || value == nil || value.StringValue == nil {
		return refusal(http.StatusNotFound, "Unrecognized GetInfoType value: %s", r.PathValue("type"))
	}
	return reply(w, object{"infoType": hs.TGetInfoType(code).String(), "infoValue": *value.StringValue})
}

func (a *API) countSessions(w http.ResponseWriter, _ *http.Request, _ viewer) error {
	return reply(w, object{"openSessionCount": a.Sessions.Load().AllSessions()})
}

// poolStatistic describes a pool that Inari lacks: each operation has a goroutine from its start.
func (a *API) poolStatistic(w http.ResponseWriter, _ *http.Request, _ viewer) error {
	running := a.Sessions.Load().Running
	return reply(w, object{"execPoolSize": running, "execPoolActiveCount": running, "execPoolWorkQueueSize": 0})
}
