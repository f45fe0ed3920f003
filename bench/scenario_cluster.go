package main

import (
	"errors"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// heldVacuum measures two bursts to one endpoint while a transaction holds
// vacuum back. Between them, 200,000 more callbacks leave their dead rows.
func heldVacuum(b *bench) error {
	conn, err := pgx.Connect(b.ctx, b.node.database)
	if err != nil {
		return err
	}
	defer conn.Close(b.ctx)
	if _, err := conn.Exec(b.ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id()"); err != nil {
		return err
	}
	endpoint, secret, err := b.client.createEndpoint(b.sink.url(healthyPath))
	if err != nil {
		return err
	}
	again := burstAgain(endpoint, secret)
	b.row("vacuum/early", "burst", again)
	churn := scaled(200_000)
	b.sink.expect(churn, b.client.pad, secret)
	if err := b.fill(0, churn, b.client.dueNow(endpoint)); err != nil {
		return err
	}
	if err := b.awaitCount(&b.sink.arrived, churn); err != nil {
		return err
	}
	b.row("vacuum/late", "vacuum/early", again)
	return conn.Ping(b.ctx) // The transaction must have lasted.
}

// wakeAcrossNodes measures the time from sending a create with no delay to its
// callback. The second node does not dispatch, so it must wake the first.
func wakeAcrossNodes(b *bench) error {
	b.row("wake/same-node", "", undelayed)

	first, second := b.node, b.node.sibling()
	through := *b
	through.client = second.client
	if err := second.start("serve", "--no-dispatch"); err != nil {
		return err
	}
	through.row("wake/other-node", "wake/same-node", undelayed)

	pooled, err := pgbouncer(b.stack, first.database)
	if err = errors.Join(err, second.stop(syscall.SIGTERM)); err != nil {
		return err
	}
	first.database, second.database = pooled, pooled
	if err := errors.Join(first.restart("serve"), second.start("serve", "--no-dispatch")); err != nil {
		return err
	}
	through.row("wake/pgbouncer", "wake/other-node", undelayed)
	return nil
}

// undelayed leaves long gaps, so that one callback's claim does not find the next.
func undelayed(b *bench, r *result) error {
	const warmUp = 2
	p := &plan{n: warmUp + scaled(50), gap: 137 * time.Millisecond, undelayed: true}
	endpoint, err := b.receiver(healthyPath, p.n)
	if err != nil {
		return err
	}
	p.endpoints, p.first = []string{endpoint}, time.Now().Add(p.gap)
	if err := b.load(p, p.due(p.n).Add(20*time.Second)); err != nil {
		return err
	}
	b.collect(p, warmUp, 15*time.Second, r)
	return nil
}
