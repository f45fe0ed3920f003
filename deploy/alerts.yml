# Prometheus alert rules for Bide. docs/runbook.md says what to do about each.
groups:
  - name: bide
    rules:
      - alert: BideAbsent
        expr: absent(bide_store_up)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No Bide node is reporting, so callbacks may not be going out.
      - alert: BideStoreDown
        expr: bide_store_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: A Bide node cannot read its store.
      - alert: BideRefusingWrites
        expr: sum(rate(bide_request_seconds_count{status=~"5.."}[5m])) > 0
        for: 6m
        labels: { severity: page }
        annotations:
          summary: Bide answers 5xx. Check the disk, the database and the log.
      - alert: BideBacklogOld
        expr: max(bide_oldest_due_seconds) > 300
        for: 5m
        labels: { severity: page }
        annotations:
          summary: A callback has waited over five minutes. Look for an endpoint that is down, paused or at its limit.
      - alert: BideLate
        expr: histogram_quantile(0.99, sum by (le) (rate(bide_lateness_seconds_bucket[10m]))) > 10
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: More than 1% of first attempts start over 10 s late.
      - alert: BideOccurrencesFailed
        expr: sum(increase(bide_occurrences_failed_total[15m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: Callbacks have failed for good. Fix the receiver, then redeliver them.
      - alert: BideCommitsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(bide_commit_seconds_bucket[10m]))) > 0.5
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Writes take over half a second. The disk or the database is at its limit.
