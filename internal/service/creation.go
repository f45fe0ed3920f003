package service

import (
	"context"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// creation is a create, a put or an item of a batch, on its way through group commit.
type creation struct {
	caller     *core.APIKey
	definition *core.Definition
	// refusal stands unless a receipt shows that the same request was once accepted.
	refusal error
	keyed   bool
	receipt core.Receipt
	put     bool
	ifMatch core.Precondition
	trace   string
	outcome
}

type outcome struct {
	shown
	existed, replayed bool
	err               error
}

// shown is a schedule with all that its view needs.
type shown struct {
	schedule   *core.Schedule
	occurrence *core.Occurrence
	endpoint   *core.Endpoint
	now        core.Millis
}

func show(tx *store.Tx, s *core.Schedule, o *core.Occurrence) shown {
	return shown{s, o, tx.GlanceAt(o), tx.Now}
}

func (s shown) view() *model.ScheduleResult {
	return &model.ScheduleResult{Schedule: s.schedule.View(), Occurrence: s.occurrence.View(s.schedule, s.endpoint, s.now)}
}

func (s *Service) newCreation(r *request, in *model.ScheduleInput) *creation {
	c := &creation{caller: r.caller, trace: r.TraceParent}
	switch c.definition, c.refusal = core.ParseSchedule(in); {
	case c.refusal != nil:
		c.definition = nil
	case c.definition.URL != "":
		c.refusal = s.checkURL(c.definition.URL)
	}
	return c
}

func (c *creation) expectReceipt(idempotencyKey string, body []byte) {
	c.keyed = true
	c.receipt = core.Receipt{Key: receiptKey(c.caller.Env, scheduleReceipt, idempotencyKey)}
	// A body without a definition was never accepted, and sorting it takes time for each level of its depth.
	if c.definition != nil {
		c.receipt.Request = digest(core.Canonical(body))
	}
}

// weigh counts large data as several creates, which bounds the bytes in a batch and in the queue.
func weigh(creations []*creation) int {
	weight := len(creations)
	for _, c := range creations {
		if c.refusal == nil {
			weight += len(c.definition.Data) >> 12
		}
	}
	return weight
}

func (s *Service) commitCreations(groups [][]*creation) error {
	var all []*creation
	for _, group := range groups {
		all = append(all, group...)
	}
	return s.Store.Write(context.Background(), func(tx *store.Tx) error {
		b := s.newCreator(tx, all)
		for _, c := range all {
			c.outcome = outcome{}
			c.err = b.apply(c)
		}
		tx.AddReceipts(b.added...)
		return nil
	})
}

// creator applies creations in order within one transaction. It reads what all
// of them need in a few steps, and keeps that up to date as each takes effect.
type creator struct {
	destinations
	receipts map[core.Digest]core.Receipt
	added    []core.Receipt
	// made holds the schedules that this transaction's receipts stand for.
	made            map[core.Key]*core.Schedule
	holders, latest map[store.Name]*core.Schedule
}

func (s *Service) newCreator(tx *store.Tx, all []*creation) *creator {
	keys := make([]core.Digest, 0, len(all))
	var endpoints []core.Ref
	var names, putNames []store.Name
	for _, c := range all {
		if c.keyed {
			keys = append(keys, c.receipt.Key)
		}
		if c.refusal != nil {
			continue
		}
		ref := core.Ref{Env: c.caller.Env, Key: c.definition.Endpoint}
		if ref.Key != 0 && (len(endpoints) == 0 || endpoints[len(endpoints)-1] != ref) {
			endpoints = append(endpoints, ref)
		}
		if c.definition.Name != "" {
			names = append(names, c.name())
		}
		if c.put {
			putNames = append(putNames, c.name())
		}
	}
	b := &creator{destinations: destinations{service: s, tx: tx}, added: make([]core.Receipt, 0, len(keys)), made: make(map[core.Key]*core.Schedule, len(keys))}
	tx.LockNames(putNames)
	tx.LoadEndpoints(endpoints)
	b.holders, b.latest = tx.NameHolders(names), tx.LatestNamed(putNames)
	// Receipts come second: a twin of a request that has taken its name by now has left its receipt too.
	b.receipts = tx.FindReceipts(keys)

	var replayed []core.Ref
	var existing []*core.Schedule
	for _, c := range all {
		if c.keyed && len(b.receipts) > 0 && b.receipts[c.receipt.Key].Request == c.receipt.Request {
			replayed = append(replayed, core.Ref{Env: c.caller.Env, Key: b.receipts[c.receipt.Key].Resource})
		} else if c.put && c.refusal == nil {
			existing = append(existing, b.holders[c.name()], b.latest[c.name()])
		}
	}
	tx.LoadSchedules(replayed)
	for _, ref := range replayed {
		existing = append(existing, tx.Schedule(ref))
	}
	tx.LoadWhole(existing...)
	return b
}

func (c *creation) name() store.Name { return store.Name{Env: c.caller.Env, Name: c.definition.Name} }

func (b *creator) apply(c *creation) error {
	var s *core.Schedule
	var err error
	if receipt, found := b.receipts[c.receipt.Key]; found && c.keyed {
		s, err = b.replay(c, receipt)
	} else {
		s, err = b.create(c)
	}
	if err != nil {
		return err
	}
	if c.shown = show(b.tx, s, b.tx.Current(s)); s.Name != "" {
		// A later put in this transaction must not show in this answer.
		c.schedule, c.occurrence = new(*c.schedule), new(*c.occurrence)
	}
	return nil
}

func (b *creator) replay(c *creation, receipt core.Receipt) (*core.Schedule, error) {
	if err := receipt.Replay(c.receipt.Request); err != nil {
		return nil, err
	}
	s := b.made[receipt.Resource]
	if s == nil {
		s = b.tx.Schedule(core.Ref{Env: c.caller.Env, Key: receipt.Resource})
	}
	if s == nil {
		return nil, core.Refuse(model.NotFound, "The schedule that this idempotency key made has been erased. Use a new key for a new one.")
	}
	c.replayed = true
	return s, nil
}

func (b *creator) create(c *creation) (s *core.Schedule, err error) {
	if c.refusal != nil {
		return nil, c.refusal
	}
	d := *c.definition
	err = b.resolve(c.caller, &d, func() error {
		s, err = b.place(c, &d)
		return err
	})
	if err != nil {
		return nil, err
	}
	if d.Name != "" && !s.Status.Finished() {
		b.holders[c.name()], b.latest[c.name()] = s, s
	}
	if c.keyed {
		c.receipt.Resource, c.receipt.Expires = s.Key, b.tx.Now+core.ReceiptLife
		b.receipts[c.receipt.Key], b.made[s.Key], b.added = c.receipt, s, append(b.added, c.receipt)
	}
	return s, nil
}

// place makes the schedule or, for a put, finds the one to keep or redefine.
func (b *creator) place(c *creation, d *core.Definition) (*core.Schedule, error) {
	var holder *core.Schedule
	if d.Name != "" {
		if holder = b.holders[c.name()]; holder != nil && holder.Status.Finished() {
			holder = nil
		}
	}
	if c.put {
		if s, err := b.replace(c, d, holder); s != nil || err != nil {
			c.existed = true
			return s, err
		}
	} else if holder != nil {
		return nil, nameTaken("An active or paused schedule")
	}
	s, err := b.tx.Create(c.caller.Env, c.caller.Key, d)
	if err != nil {
		return nil, err
	}
	if d.Rule == nil {
		s.Trace = c.trace
	}
	if holder != nil {
		b.tx.PassName(holder, s)
	}
	return s, nil
}

// replace is the part of a put that concerns an existing schedule. It returns nil if a new one is called for.
func (b *creator) replace(c *creation, d *core.Definition, holder *core.Schedule) (*core.Schedule, error) {
	s := holder
	if s == nil {
		s = b.latest[c.name()]
	}
	if s == nil {
		if c.ifMatch != nil {
			return nil, core.Refuse(model.VersionConflict, "No schedule has this name, so If-Match cannot hold. Leave it out to create one.")
		}
		return nil, nil
	}
	switch err := c.ifMatch.Check("schedule", s.Version); {
	case err != nil:
		return nil, err
	case s.Status != core.Cancelled && s.Defines(d):
		return s, nil
	case s.Status.Finished() || s.Attempted():
		return nil, nil
	}
	return s, b.tx.Redefine(s, d)
}

func nameTaken(holder string) error {
	problem := core.Refuse(model.NameTaken, "%s has this name. Choose another, or change that one.", holder)
	problem.Errors = []model.FieldError{{Location: "body.name", Message: "is taken"}}
	return problem
}
