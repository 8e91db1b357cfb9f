package hive

import (
	"encoding/base64"
	"strings"

	"github.com/inari/inari/internal/session"
)

const launchKeys = "kyuubi.session.engine.launch."

// offerLaunch starts Spark for Kyuubi's own driver, which shows the launch's log while it
// connects. Other clients know of no such handle, and start Spark with their first statement.
func offerLaunch(s *session.Session, reply map[string]string) {
	kind, _ := s.Setting("kyuubi.engine.type")
	if !isKyuubi(s) || !strings.EqualFold(kind, "SPARK_SQL") {
		return
	}
	op, err := s.Start(session.Launch{})
	if err != nil {
		return // its first statement will hear why
	}
	handle := op.Handle()
	reply[launchKeys+"handle.guid"] = base64.StdEncoding.EncodeToString(handle.ID[:])
	reply[launchKeys+"handle.secret"] = base64.StdEncoding.EncodeToString(handle.Secret[:])
	reply[launchKeys+"support.result"] = "true"
}
