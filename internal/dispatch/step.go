package dispatch

import (
	"cmp"
	"context"
	"sync"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// step runs one round if there is anything to do.
func (d *Dispatcher) step(stopping bool) (worked bool, err error) {
	ctx := store.Urgent(context.Background())
	if d.rescan {
		if err := d.survey(ctx); err != nil {
			return false, err
		}
		d.rescan = false
	}
	r, now := &d.next, d.Store.Clock.Millis()
	if r.picks = nil; !stopping {
		r.released = append(r.released, d.board.expire(now)...)
		r.picks = d.board.pick(now)
	} else if len(r.results) == 0 {
		if !d.forgone { // Once, since a node hears its own notices too.
			r.handedOver, d.forgone = d.board.forgo(), true
		}
		for _, w := range d.board.handOver(now) {
			r.released, r.handedOver = append(r.released, w.Lane.Key), append(r.handedOver, w)
		}
	}
	if len(r.results)+len(r.picks)+len(r.released)+len(r.handedOver) == 0 {
		return false, nil
	}
	var other *round
	var otherErr error
	var beside sync.WaitGroup
	if d.Store.Engine.Concurrent() {
		other = r.setAside()
	}
	if other != nil {
		beside.Go(func() { otherErr = d.Store.Write(ctx, other.run) })
	}
	err = d.Store.Write(ctx, r.run)
	now = d.Store.Clock.Millis()
	if err == nil {
		d.recorded(r)
		r.released, r.handedOver = nil, nil
	}
	for _, p := range r.picks {
		if err == nil {
			d.launch(p, r.data, now)
		}
		d.board.place(p.lane, now)
	}
	r.data = nil
	if beside.Wait(); other != nil {
		if otherErr == nil {
			d.recorded(other)
		}
		r.results = append(r.results, other.results...)
	}
	return true, cmp.Or(err, otherErr)
}

func (d *Dispatcher) recorded(r *round) {
	for _, res := range r.results {
		delete(d.unsettled, attemptRef{res.Run.Schedule, res.Attempt})
	}
	clear(r.results)
	r.results = r.results[:0]
}

// survey learns from the store what no wake may have told: which lanes have
// work, and which attempts in flight nobody is waiting for.
func (d *Dispatcher) survey(ctx context.Context) error {
	var unattended []*core.Occurrence
	if err := d.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Cluster().Node() // Waits for a commit of this node's whose outcome it never heard.
		unattended = tx.Unattended()
		return nil
	}); err != nil {
		return err
	}
	var heads []store.Wake
	if err := d.Store.Read(ctx, func(tx *store.Tx) error { heads = tx.Heads(); return nil }); err != nil {
		return err
	}
	now := d.Store.Clock.Millis()
	for _, o := range unattended {
		ref := attemptRef{o.Schedule, o.Attempt}
		if _, ours := d.unsettled[ref]; !ours {
			d.unsettled[ref] = struct{}{}
			d.next.results = append(d.next.results, result{Result: o.CutOff(now)})
		}
	}
	d.board.survey(append(heads, store.Wake{Lane: store.DeadlineLane, At: 1}), now)
	return nil
}

// launch brings a lane up to date with a round that has committed, and sends what that claimed.
func (d *Dispatcher) launch(p *pick, data map[core.Key][]byte, now core.Millis) {
	l := p.lane
	if l.hold = p.hold; l.hold == nil {
		// Its holder hears every wake too.
		l.head, l.notBefore = core.Never, now+askAgain
		return
	}
	l.head, l.after, l.usedAt = p.peek.Next, p.peek.Last, now
	if len(p.parcels) == 0 {
		return
	}
	e := l.endpoint
	if l.route == nil || l.route.version != e.Version || now >= l.route.until {
		l.route = d.Courier.route(e, now)
	}
	d.board.occupy(l, len(p.parcels))
	l.breaker.started(now)
	if l.pacer.started(e.MaxPerSecond, len(p.parcels), now); e.MaxPerSecond != 0 {
		d.pacedUntil = l.pacer.clearAt()
	}
	for _, parcel := range p.parcels {
		d.unsettled[attemptRef{parcel.occurrence.Schedule, parcel.occurrence.Attempt}] = struct{}{}
		parcel.data = data[parcel.occurrence.Payload]
		d.senders.run(errand{l, l.route, parcel})
	}
}

type errand struct {
	lane   *lane
	route  *route
	parcel parcel
}

func (d *Dispatcher) send(e errand) {
	res := d.Courier.send(e.route, e.parcel)
	if d.cutting.Load() && res.Status == 0 {
		res.Excused = true
	}
	d.post(func(in *inbox) { in.results = append(in.results, result{res, e.lane, e.parcel}) })
}
