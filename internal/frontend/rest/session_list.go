package rest

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/inari/inari/internal/session"
)

const sessionType = "INTERACTIVE"

// Session is Kyuubi's SessionData. Times are in milliseconds.
type Session struct {
	Identifier      string            `json:"identifier"`
	RemoteID        string            `json:"remoteId"`
	User            string            `json:"user"`
	IPAddr          string            `json:"ipAddr"`
	Conf            map[string]string `json:"conf"` // always empty, since settings may hold secrets
	CreateTime      int64             `json:"createTime"`
	Duration        int64             `json:"duration"` // from opening to the last use
	IdleTime        int64             `json:"idleTime"`
	Exception       string            `json:"exception"`
	SessionType     string            `json:"sessionType"`
	KyuubiInstance  string            `json:"kyuubiInstance"`
	EngineID        string            `json:"engineId"`   // empty unless the engine is running
	EngineName      string            `json:"engineName"` // its share key
	EngineURL       string            `json:"engineUrl"`
	SessionName     string            `json:"sessionName"`
	TotalOperations int               `json:"totalOperations"`

	// Kyuubi lacks these, and its clients ignore what they do not know.
	Node              string `json:"node"`     // the host of the node that holds it
	RealUser          string `json:"realUser"` // who signed in
	Protocol          string `json:"protocol"`
	Database          string `json:"database"`
	OpenOperations    int    `json:"openOperations"`
	RunningOperations int    `json:"runningOperations"`
}

func (a *API) listSessions(w http.ResponseWriter, r *http.Request, v viewer) error {
	query := r.URL.Query()
	return reply(w, slices.DeleteFunc(a.visibleSessions(w, r, v), func(s Session) bool {
		return !admits(query.Get("sessionType"), sessionType) || !admitsUser(query.Get("users"), s.User)
	}))
}

func (a *API) listOwnSessions(w http.ResponseWriter, r *http.Request, v viewer) error {
	v.admin = false
	return reply(w, slices.DeleteFunc(a.visibleSessions(w, r, v), func(s Session) bool { return !v.sees(s.User, s.RealUser) }))
}

// visibleSessions gives those of every node, oldest first.
func (a *API) visibleSessions(w http.ResponseWriter, r *http.Request, v viewer) []Session {
	var own []Session
	for _, s := range a.Sessions.List() {
		if v.sees(s.User, s.RealUser) {
			own = append(own, a.sessionOf(s))
		}
	}
	all := gather(a, w, r, v, SessionsPath, own)
	if !isRelayed(r) {
		engineIDs := a.engineIDs()
		for i := range all {
			all[i].EngineID = engineIDs[all[i].EngineName]
		}
	}
	slices.SortStableFunc(all, func(a, b Session) int {
		return cmp.Or(cmp.Compare(a.CreateTime, b.CreateTime), cmp.Compare(a.Node, b.Node))
	})
	return all
}

func (a *API) sessionOf(s session.Info) Session {
	return Session{
		Identifier:        s.ID,
		User:              s.User,
		IPAddr:            s.Address,
		Conf:              map[string]string{},
		CreateTime:        s.Opened.UnixMilli(),
		Duration:          max(0, time.Since(s.Opened)-s.Idle).Milliseconds(),
		IdleTime:          s.Idle.Milliseconds(),
		SessionType:       sessionType,
		KyuubiInstance:    a.instance(),
		EngineName:        s.Engine,
		TotalOperations:   s.Started,
		Node:              a.Node.Self().Host,
		RealUser:          s.RealUser,
		Protocol:          s.Protocol,
		Database:          s.Database,
		OpenOperations:    s.Operations,
		RunningOperations: s.Running,
	}
}
