package iceberg

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// hidden is the answer for a missing object, given to someone who may not know of it.
type hidden struct{ error }

func (h hidden) Unwrap() error { return h.error }

// refusal returns err if that is for want of a right, and otherwise nil.
func refusal(err error) error {
	if _, unseen := errors.AsType[hidden](err); unseen || policy.Denied.Has(err) {
		return err
	}
	return nil
}

func callerOf(r *http.Request) identity.Identity {
	who, _ := identity.FromContext(r.Context())
	who.User = cmp.Or(who.User, identity.Anonymous)
	return who
}

// signed returns r with its caller's rights, under a context that makes them the owner of what it creates.
func (a *api) signed(r *http.Request, body []byte) (request, error) {
	who := callerOf(r)
	access, err := a.Policy.Fresh(r.Context(), who)
	if err != nil {
		return request{}, err
	}
	return request{r.WithContext(access.Context(r.Context())), body, access, who.Method == identity.Delegated}, nil
}

func (a *api) record(r *http.Request, err error) {
	a.Audit.Record(audit.Event{Kind: audit.Request, Who: callerOf(r), Protocol: Protocol, What: r.Method + " " + r.URL.Path, Err: err, Refused: refusal(err) != nil})
}

func (r request) checkSees(o policy.Object) error {
	switch {
	case r.access.Sees(o):
		return nil
	case o.Kind == policy.DatabaseKind:
		return hidden{sqlerr.SchemaNotFound.New("The schema %s cannot be found.", sqlerr.Quote(catalog.Name, o.Database))}
	}
	return hidden{sqlerr.TableNotFound.New("The table or view %s cannot be found.", o)}
}

func (r request) checkOwns(o policy.Object) error {
	return cmp.Or(r.checkSees(o), r.access.CheckOwner(o))
}

func (r request) checkCreates(database string) error {
	o := policy.Database(database)
	return cmp.Or(r.checkSees(o), r.access.Check(policy.Create, o))
}

// checkLoads guards a table's metadata, which leads to all its files. Spark gets that of any
// table, since it must read what a view or a filter hides.
func (r request) checkLoads(o policy.Object) error {
	if r.bySpark || r.access.Whole(o) {
		return nil
	}
	return cmp.Or(r.checkSees(o), error(policy.Denied.New(
		"A client of this catalog reads a table's files, so it needs SELECT on all of %s, with no row filter or column mask. The user %s must query it through the gateway.",
		o, sqlerr.Quote(r.access.User()))))
}

func (r request) checkCommits(o policy.Object, effect catalog.Effect) error {
	needs := []policy.Privilege{policy.Insert, policy.Update, policy.Delete}
	switch {
	case effect == catalog.Alters:
		return r.checkOwns(o)
	case r.bySpark && slices.ContainsFunc(needs, func(p policy.Privilege) bool { return r.access.May(p, o) }):
		return nil // the gateway knew which the statement needed
	case effect == catalog.Appends:
		needs = needs[:1]
	}
	err := r.checkLoads(o)
	for _, p := range needs {
		err = cmp.Or(err, r.access.Check(p, o))
	}
	return err
}
