package dispatch

import (
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// worthARound is how many claims or results take longer than the commit that they share.
const worthARound = 32

// round is one transaction of the dispatcher: it records results and claims
// what follows them, so that a freed slot costs no second commit.
type round struct {
	results  []result
	picks    []*pick
	released []core.Key
	// handedOver wakes other nodes for released lanes that this one will not come back to.
	handedOver []store.Wake
	// startedAt is when this node did.
	startedAt core.Millis
	// data is for the claims, by its key.
	data map[core.Key][]byte
	// aside marks a round that runs beside another. It has only sure results, and leaves the lanes alone.
	aside bool
}

// pick is a lane's part in a round.
type pick struct {
	lane  *lane
	limit int

	// hold is nil if another node holds the lane.
	hold    *hold
	peek    store.Peek
	parcels []parcel
}

// run may be called again after a rollback, so it changes nothing in a lane that it would not change again.
func (r *round) run(tx *store.Tx) error {
	var node core.Key
	if !r.aside { // An attempt's own key is fence enough for its success.
		node = tx.Cluster().Node()
	}
	tx.Cluster().Release(r.released)
	if len(r.handedOver) > 0 {
		tx.Cluster().Announce(r.handedOver)
	}
	r.acquire(tx, node)
	peeks := r.prepare(tx)
	tx.Peek(peeks)

	runs := make([]core.RunRef, 0, len(r.results)+roundSize/2)
	for i := range r.results {
		res := &r.results[i]
		if res.sure() {
			tx.Assume(res.claimed.schedule, res.claimed.occurrence)
		}
		runs, res.claimed = append(runs, res.Run), parcel{}
	}
	for _, peek := range peeks {
		runs = append(runs, peek.Due...)
	}
	tx.LoadOccurrences(runs)
	tx.Tick()
	r.settle(tx, node)
	r.claim(tx, node)
	return nil
}

// acquire gives each pick its hold, and reads the endpoints of the whole round.
func (r *round) acquire(tx *store.Tx, node core.Key) {
	var wanted []core.Key
	var refs []core.Ref
	for _, p := range r.picks {
		if p.hold, p.parcels = p.lane.hold, nil; p.hold == nil || p.hold.node != node {
			p.hold, wanted = nil, append(wanted, p.lane.ref.Key)
		}
		refs = append(refs, p.lane.ref)
	}
	for _, res := range r.results {
		if res.lane != nil && (len(refs) == 0 || refs[len(refs)-1] != res.lane.ref) {
			refs = append(refs, res.lane.ref)
		}
	}
	slices.Sort(wanted)
	acquired := tx.Cluster().Acquire(wanted)
	slices.Sort(acquired)
	tx.LoadEndpoints(slices.DeleteFunc(refs, func(ref core.Ref) bool { return ref == store.DeadlineLane }))
	for _, p := range r.picks {
		if _, ok := slices.BinarySearch(acquired, p.lane.ref.Key); ok {
			p.hold = &hold{node: node}
		}
	}
}

// prepare works out how much each lane may claim, now that its endpoint is known.
func (r *round) prepare(tx *store.Tx) (peeks []*store.Peek) {
	for _, p := range r.picks {
		if p.hold == nil {
			continue
		}
		// Another node may have seen work that this one ignored, so a new hold reads from the start.
		view := lane{hold: p.hold, inFlight: p.lane.inFlight}
		fresh := p.hold != p.lane.hold
		if !fresh {
			view.after = p.lane.after
		}
		if p.lane.ref != store.DeadlineLane {
			r.refresh(tx, p, fresh)
		}
		room, _ := view.room(tx.Now)
		p.peek = store.Peek{Lane: p.lane.ref, After: view.after, Limit: min(p.limit, room)}
		peeks = append(peeks, &p.peek)
	}
	return peeks
}

func (r *round) refresh(tx *store.Tx, p *pick, fresh bool) {
	e := tx.Endpoint(p.lane.ref)
	if p.hold.endpoint, p.hold.awaited = e, 0; e == nil {
		return
	}
	if fresh {
		p.hold.breaker.Health = e.Health
	}
	if fresh && e.MaxPerSecond != 0 {
		p.hold.pacer.next = float64(r.lastJoin(tx) + window)
	}
	if e.AckTimeout != 0 {
		p.hold.awaited = tx.Awaited(e.Key)
		for i := range r.results {
			if r.results[i].lane == p.lane && r.results[i].Awaits() {
				p.hold.awaited++
			}
		}
	}
}

// lastJoin is when the youngest node started. It may have replaced one whose last second of sending nobody knows.
func (r *round) lastJoin(tx *store.Tx) core.Millis {
	latest := r.startedAt
	for _, peer := range tx.Cluster().Peers() {
		latest = max(latest, peer.Time())
	}
	if latest > tx.Now+window { // The clock has stepped back since.
		return 0
	}
	return latest
}

func (r *round) settle(tx *store.Tx, node core.Key) {
	for i := range r.results {
		res := &r.results[i]
		s, o := tx.Occurrence(res.Run)
		if o == nil {
			continue
		}
		e := tx.EndpointOf(o)
		if e == nil {
			continue
		}
		tx.Settle(s, o, e, &res.Result)
		if res.Awaits() && o.Holder != core.HeldByReceiver {
			tx.Stir(e.Ref) // Acknowledged early, it does not take the slot that was counted for it.
		}
		if l := res.lane; !r.aside && l != nil && l.hold != nil && l.node == node && e.Health != l.breaker.Health {
			tx.SetHealth(e, l.breaker.Health)
		}
	}
}

func (r *round) claim(tx *store.Tx, node core.Key) {
	var payloads []core.Key
	for _, p := range r.picks {
		if p.hold == nil {
			continue
		}
		for _, ref := range p.peek.Due {
			s, o := tx.Occurrence(ref)
			switch {
			case o == nil:
			case p.lane.ref == store.DeadlineLane:
				lapse(tx, s, o)
			case o.Claimable(tx.Now) && o.Endpoint == p.lane.ref.Key:
				if o = tx.Claim(s, o, p.hold.endpoint, node); o != nil {
					p.parcels, payloads = append(p.parcels, parcel{schedule: s, occurrence: o}), append(payloads, o.Payload)
				}
			}
		}
	}
	r.data = tx.RequestPayloads(payloads)
}

func lapse(tx *store.Tx, s *core.Schedule, o *core.Occurrence) {
	if o.Deadline == 0 || o.Deadline > tx.Now {
		return
	}
	e := tx.EndpointOf(o)
	if o.Holder == core.HeldByReceiver {
		tx.Stir(e.Ref)
	}
	tx.Lapse(s, o, e)
}
