# A team's own rules:  joulebook check simulated-birch --rules examples/rules.yaml
name: release
version: 3
title: What a curve needs before a release is judged on it
rules:
  - {rule: At least five loads, kind: points, least: 5}
  - {rule: Ten minutes a point, kind: range, key: duration_s, least: 600}
  - {rule: One stack, kind: same, key: engine}
  - {rule: A quick first token up to 32 users, kind: range, key: ttft_p95_ms, most: 200, up_to_concurrency: 32}
  - {rule: Measured on real hardware, kind: one_of, key: simulated, values: [false], severity: warn}
  - {rule: Nothing else ran on the host, kind: manual, why: only its operator knows}
