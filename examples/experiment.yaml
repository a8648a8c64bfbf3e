# With `./joulebook simulate` running:  ./joulebook bench examples/experiment.yaml --dcgm 127.0.0.1:8000
url: http://127.0.0.1:8000
model: simulated-70b
concurrency: [4, 32]
duration: 20
warmup: 2
idle: 5
repeat: 2
retries: 1
classes:
  - name: chat
    weight: 4
    input_tokens: lognormal:200:0.6
    output_tokens: uniform:30:90
    turns: 2
    shared_prefix: 0.3
  - name: rag
    steps:
      - {input_tokens: 100, output_tokens: 10}
      - {input_tokens: 4000, output_tokens: 60, history: false, pause_s: 0.1}
contract:
  accelerators: 2
  slo_ttft_ms: 1000
  slo_tpot_ms: 50
  currency: USD
  accelerator_hour_price: 2.5
