package query

import (
	"context"
	"strings"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errTempReference = sqlerr.Class{Name: "INVALID_TEMP_OBJ_REFERENCE", State: "42K0F"}
	errNoEndpoint    = sqlerr.Class{Name: "ENDPOINT_NOT_FOUND", State: "42883"}
	errParamTwice    = sqlerr.Class{Name: "DUPLICATE_ROUTINE_PARAMETER_NAMES", State: "42734"}
)

// Endpoint is a query published as a function, with the parts of the session that it
// was written under. It is all text, so that it can be stored.
type Endpoint struct {
	Name, Owner string
	Params      string // such as "id BIGINT, day DATE"
	Query       string
	Database    string
	TimeZone    string
}

// Endpoints keeps and serves endpoints. Its errors reach the user unchanged.
type Endpoints interface {
	// Create publishes e, whose query is known to be sound.
	Create(ctx context.Context, e Endpoint, replace bool) error
	Drop(ctx context.Context, user, name string, ifExists bool) error
	// List returns every endpoint, sorted by name.
	List() []Endpoint
}

func noEndpoints() error { return sqlerr.Unsupported.New("This server keeps no endpoints.") }

func (x *execution) createEndpoint(ctx context.Context, s *syntax.CreateEndpoint) error {
	if x.endpoints == nil {
		return noEndpoints()
	}
	if err := x.checkPublish(s.Name); err != nil {
		return err
	}
	if x.settings.Legacy() {
		return sqlerr.Unsupported.New("An endpoint runs in ANSI mode, which this session has off. First run SET spark.sql.ansi.enabled = true.")
	}
	if err := x.checkKeepable("An endpoint"); err != nil {
		return err
	}
	if name, twice := repeated(namesOf(s.Params)); twice {
		return errParamTwice.New("The endpoint %s has two parameters named %s.", sqlerr.Quote(s.Name), sqlerr.Quote(name))
	}
	p, err := x.prepareWithSamples(ctx, s)
	if err != nil {
		return err
	}
	if v := usedTempView(p.bound); v != nil {
		return errTempReference.New("The endpoint %s cannot read the temporary view %s, which ends with this session. Use WITH.", sqlerr.Quote(s.Name), sqlerr.Quote(v.Name))
	}
	if name, twice := repeated(namesOf(p.columns)); twice {
		return errColumnExists.New("The endpoint %s has two columns named %s, which one JSON object cannot hold.", sqlerr.Quote(s.Name), sqlerr.Quote(name))
	}
	// The clones let go of the rest of the statement.
	return x.endpoints.Create(ctx, Endpoint{
		Name: strings.Clone(s.Name), Owner: x.actingFor(ctx, s.Name), Params: join(s.Params, ", ", declaration), Query: strings.Clone(s.Text),
		Database: strings.Clone(x.database), TimeZone: x.settings.ZoneName(),
	}, s.Replace)
}

// checkPublish holds an endpoint to the rule for a view: it takes CREATE on the current database, or its owner.
func (x *execution) checkPublish(name string) error {
	if o := policy.Endpoint(name); x.access.Recorded(o) {
		return x.access.CheckOwner(o)
	}
	return x.access.Check(policy.Create, policy.Database(x.database))
}

// actingFor returns the user in whose name an endpoint is changed. An admin acts for its owner,
// except while authentication is off: everyone is one then, and users are kept from slips.
func (x *execution) actingFor(ctx context.Context, name string) string {
	if owner := x.access.Owner(policy.Endpoint(name)); owner != "" && x.access.Admin() && x.keeper.Enforced(ctx) {
		return owner
	}
	return x.user
}

// findEndpoint fails unless there is an endpoint of that name that the user sees.
func (x *execution) findEndpoint(name string) error {
	if o := policy.Endpoint(name); x.access.Recorded(o) && x.access.Sees(o) {
		return nil
	}
	var names []string
	for _, o := range x.access.Objects() {
		if o.Kind == policy.EndpointKind {
			names = append(names, o.Name)
		}
	}
	return errNoEndpoint.New("The endpoint %s cannot be found.%s", sqlerr.Quote(name), sqlerr.Suggest(name, names))
}

func arguments(params []types.Field, values []*syntax.Literal) map[string]plan.Param {
	named := make(map[string]plan.Param, len(params))
	for i, p := range params {
		named[strings.ToLower(p.Name)] = plan.Param{Type: p.Type, Value: values[i]}
	}
	return named
}

func (x *execution) dropEndpoint(ctx context.Context, s *syntax.DropEndpoint) error {
	if x.endpoints == nil {
		return noEndpoints()
	}
	if !x.access.Admin() {
		if err := x.findEndpoint(s.Name); err != nil {
			return unless(s.IfExists, errNoEndpoint, err)
		}
		if err := x.access.CheckOwner(policy.Endpoint(s.Name)); err != nil {
			return err
		}
	}
	return x.endpoints.Drop(ctx, x.actingFor(ctx, s.Name), s.Name, s.IfExists)
}

func (x *execution) showEndpoints(ctx context.Context) (*session.Result, error) {
	if x.endpoints == nil {
		return nil, noEndpoints()
	}
	a := newAnswer(text("endpoint"), text("parameters"), text("owner"), text("namespace"), text("query"))
	for _, e := range x.endpoints.List() {
		if e.Owner == x.actingFor(ctx, e.Name) {
			a.add(e.Name, e.Params, e.Owner, e.Database, e.Query)
		} else if x.access.Sees(policy.Endpoint(e.Name)) { // a caller needs only the signature, and the text may hold a secret
			a.add(e.Name, e.Params, e.Owner)
		}
	}
	return a.result()
}

// Published is an endpoint that is ready to be called, any number of times at once.
type Published struct {
	Params []types.Field

	service *Service
	query   *syntax.Query
	scope   scope
	key     engine.Key
}

// Publish parses an endpoint. Its tables are looked up anew on each call.
func (s *Service) Publish(e Endpoint) (*Published, error) {
	statement, err := setting.ParseDiscreetly("CREATE ENDPOINT e(" + e.Params + ") AS " + e.Query)
	if err != nil {
		return nil, err
	}
	definition := statement.(*syntax.CreateEndpoint)
	zone, err := datetime.ParseZone(e.TimeZone)
	if err != nil {
		return nil, err
	}
	// Where each session has an engine of its own, a user's endpoints count as one session.
	key, err := s.policy.Load().Defaults(e.Owner).Engine(e.Owner, "endpoints of "+e.Owner)
	if err != nil {
		return nil, err
	}
	return &Published{
		Params: definition.Params, service: s, query: definition.Query, key: key,
		scope: scope{user: e.Owner, database: e.Database, zone: zone},
	}, nil
}

// Run starts the query on its owner's engine, with its owner's rights. There is a value for each of Params,
// of that type or NULL.
func (p *Published) Run(ctx context.Context, values []*syntax.Literal) (*session.Result, error) {
	ctx = catalog.Track(ctx)
	result, err := p.run(ctx, values)
	if p.service.keeper.Enforced(ctx) { // its callers may see nothing but its answer
		return withholding(ctx, result, err)
	}
	return result, err
}

func (p *Published) run(ctx context.Context, values []*syntax.Literal) (*session.Result, error) {
	in := p.scope
	in.params = arguments(p.Params, values)
	owner, err := p.service.keeper.Access(ctx, identity.Identity{User: in.user, Method: identity.Delegated})
	if err != nil {
		return nil, asRefusal(err)
	}
	ready, err := p.service.newResolver(owner, nil, new(bool)).prepare(ctx, p.query, in)
	if policy.Denied.Has(err) {
		return nil, policy.Denied.New("The endpoint's owner may not read all that it needs.")
	} else if err != nil {
		return nil, err
	}
	return p.service.execute(ctx, p.key, ready, in.zone, nil)
}
