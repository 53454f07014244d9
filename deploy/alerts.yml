# Prometheus alert rules for Holdfast's /metrics. Name this file under `rule_files`.
groups:
  - name: holdfast
    rules:
      - alert: HoldfastLaneStarved
        expr: max by (lane) (holdfast_lane_starved) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The lane {{ $labels.lane }} gets no memory while others do."
          description: "Open Lanes in the console: its receipts name the cause."
      - alert: HoldfastInboxStuck
        expr: max(holdfast_inbox_age_seconds) > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Captured messages are not becoming memories."
          description: "Nothing is lost. Check Redis, beat and the flush worker."
      - alert: HoldfastCeilingNear
        expr: max(holdfast_ceiling_used_ratio) > 0.8
        labels: {severity: warning}
        annotations:
          summary: "A space has used over 80% of today's ceiling."
          description: "At the ceiling its entries wait. The Pipeline page shows who wrote how much."
      - alert: HoldfastJobStopped
        expr: max by (task) (holdfast_job_stopped + holdfast_job_failing) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The job {{ $labels.task }} has stopped or keeps failing."
          description: "Run `holdfast doctor`, and read that worker's log."
      - alert: HoldfastModelNeedsPerson
        expr: max(holdfast_model_state{state="needs_person"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The language model is paused until someone acts."
          description: "Nothing is lost. `holdfast extract status` says what to do."
      - alert: HoldfastMetricsMissing
        expr: absent(holdfast_inbox_age_seconds)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Holdfast cannot be scraped, so none of its other alerts can fire."
          description: "Check the web service and the scrape's token."
