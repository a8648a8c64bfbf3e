package dev.joulebook.ingest.importing;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.CallSpecimens;
import dev.joulebook.model.Times;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A small file of each format, of our own making, with ' for ". */
final class Specimens {
  static final long TEN_S = 1_772_445_600L;
  static final long TEN = TEN_S * Times.SECOND;

  /** An answer, an empty "success", a failure after its first token, and an answer of one chunk. */
  static final String VLLM =
      """
      {'date':'20260302-110010','backend':'openai','model_id':'m','num_prompts':4,'request_rate':2.0,'max_concurrency':null,
      'duration':10.0,'completed':3,'total_input_tokens':30,'total_output_tokens':5,'request_throughput':0.3,'output_throughput':0.5,
      'input_lens':[10,10,10,10],'output_lens':[3,0,0,2],'ttfts':[0.2,0.0,0.1,0.4],'itls':[[0.1,0.3],[],[],[]],
      'generated_texts':['secret','','sec','ab'],'errors':['','','Traceback:\\n  secret\\naiohttp.ClientPayloadError: secret',''],
      'mean_ttft_ms':200.0,'median_ttft_ms':200.0,'p99_ttft_ms':396.0,'mean_itl_ms':200.0}
      """;

  static final String SGLANG =
      """
      {'backend':'sglang','dataset_name':'random','request_rate':Infinity,'max_concurrency':2,'random_input_len':8,'random_output_len':4,'server_info':{'model_path':'m','api_key':'secret','version':'0.5','tp_size':2},'duration':2.0,'completed':2,'total_input_tokens':16,'total_output_tokens':8,'total_output_tokens_retokenized':4,'mean_e2e_latency_ms':250.0,'input_lens':[8,8],'output_lens':[4,4],'ttfts':[0.2,0.0],'itls':[[0.1,0.1,0.1],[]],'generated_texts':['abcd',''],'errors':['','']}
      """;

  static final String INFERENCEX =
      """
      {'hw':'h200','conc':16,'model':'m','framework':'vllm','precision':'fp8','isl':1024,'osl':1024,'tp':4,'ep':1,
      'tput_per_gpu':500.0,'output_tput_per_gpu':250.0,'median_ttft':0.25,'p99_ttft':1.5,'median_intvty':70.0}
      """;

  static final String GUIDELLM =
      """
      {'metadata':{'version':1,'guidellm_version':'0.6'},'benchmarks':[{'type_':'generative_benchmark',
      'config':{'strategy':{'type_':'constant','rate':2.0},'requests':{'data':'prompt_tokens=8,output_tokens=3'}},
      'start_time':1772445600.0,'end_time':1772445604.0,'duration':4.0,
      'metrics':{'request_totals':{'successful':1,'errored':1,'incomplete':1,'total':3},
      'output_token_count':{'successful':{'total_sum':3}},'time_per_output_token_ms':{'successful':{'mean':500.0}},
      'inter_token_latency_ms':{'successful':{'mean':400.0}}},
      'requests':{'successful':[{'request_id':'a','request_args':'{\\'body\\': {\\'model\\': \\'m\\', \\'prompt\\': \\'secret\\'}}','output':'secret','prompt_tokens':8,'output_tokens':3,
      'info':{'timings':{'targeted_start':1772445600.0,'request_start':1772445600.5,'first_token_iteration':1772445601.2,'last_token_iteration':1772445602.0,'request_end':1772445602.1}}}],
      'errored':[{'request_id':'b','info':{'error':'Client error 400 for secret','timings':{'request_start':1772445601.0,'request_end':null,'resolve_end':1772445601.1}}}],
      'incomplete':[{'request_id':'c','info':{'timings':{'request_start':1772445603.0,'resolve_end':1772445604.0}}}],'total':null}}]}
      """;

  static final String STAGE =
      """
      {'load_summary':{'count':2,'requested_rate':2.0,'schedule_delay':{'mean':0.001,'median':0.001,'p90':0.002}},
      'successes':{'count':1,'latency':{'time_to_first_token':{'mean':0.25,'median':0.25}},
      'throughput':{'output_tokens_per_sec':1.5,'requests_per_sec':0.5}},'failures':{'count':1}}
      """;

  static final String LIFECYCLES =
      """
      [{'start_time':51.0,'end_time':52.0,'request':'secret','response':null,'info':{},'error':{'error_type':'TimeoutError','error_msg':'secret'}},
      {'start_time':50.0,'end_time':51.1,'request':'secret','response':'secret','error':null,'info':{'request_metrics':{'text':{'input_tokens':7}},
      'response_metrics':{'output_tokens':3,'chunk_times':[50.25,51.0],'output_token_times':[50.25,50.25,51.0]}}}]
      """;

  /**
   * A warm-up, an answer, a stream that broke off, a failure, one that never ended, and an accuracy
   * request.
   */
  static final String CLIENT_EVENTS =
      Stream.of(
              event("sample.issued", 1, "w", "['PromptData','hi']"),
              event("session.start_performance_tracking", 2, "", "null"),
              event("sample.issued", 3, "a", "['PromptData','four']"),
              event("sample.issued", 3, "b", "['PromptData','four']"),
              event("sample.issued", 3, "c", "['PromptData','four']"),
              event("sample.issued", 3, "d", "['PromptData','four']"),
              event("session.stop_performance_tracking", 3, "", "null"),
              event("sample.complete", 4, "w", "['TextModelOutput',['x']],'finish_reason':'stop'"),
              event("sample.recv_first", 4, "a", "null"),
              event("sample.recv_first", 4, "b", "null"),
              event(
                  "sample.complete",
                  6,
                  "a",
                  "['TextModelOutput',['ab','cde']],'finish_reason':'length'"),
              event("sample.complete", 5, "b", "['TextModelOutput',['ab']]"),
              event("error.generic", 5, "c", "['ErrorData','ConnectionResetError','secret']"),
              event("sample.complete", 5, "c", "null"),
              event("sample.issued", 9, "e", "['PromptData','four']"),
              event("sample.complete", 10, "e", "['TextModelOutput','x'],'finish_reason':'stop'"))
          .collect(joining());

  static final String CLIENT_SUMMARY =
      """
      {'n_samples_issued':10,'n_samples_completed':10,'n_samples_failed':2,'duration_ns':700000000000,'tps':2.0,
      'ttft':{'avg':2000000,'percentiles':{'50.0':1000000.0,'99.9':9000000.0}},'latency':{'avg':5000000},
      'output_sequence_lengths':{'total':1400},'run_config':{'load_pattern':{'type':'concurrency','target_concurrency':4}}}
      """;

  static final String LOADGEN_DETAIL =
      """
      :::MLLOG {'key': 'effective_scenario', 'value': 'Server'}
      :::MLLOG {'key': 'power_begin', 'value': '03-02-2026 10:00:00.000'}
      :::MLLOG {'key': 'power_end', 'value': '03-02-2026 10:00:10.000'}
      :::MLLOG {'key': 'result_query_count', 'value': 50}
      :::MLLOG {'key': 'result_completed_tokens_per_second', 'value': 100.5}
      """;

  static final String LOADGEN_SUMMARY =
      """
      ====
      MLPerf Results Summary
      Scenario : Offline
      Samples per second: 2.5
      Tokens per second: 100
      Result is : VALID
      Max latency (ns)                : 10000000000
      99.90 percentile time to output token (ns)   : 7000000
      """;

  static final String SPL =
      """
      Time,03-02-2026 10:00:01.000,Watts,30.0,Volts,1,Amps,1,PF,1,Mark,m
      Time,03-02-2026 10:00:02.000,Watts,31.0,Volts,1,Amps,1,PF,1,Mark,m
      """;

  static final String NODE_LOG =
      """
      :::MLLOG {'time_ms': 1772445600000, 'key': 'power_measurement_start', 'value': null}
      :::MLLOG {'time_ms': 1772445600000, 'key': 'power_reading', 'value': 5291}
      :::MLLOG {'time_ms': 1772445602000, 'key': 'power_reading', 'value': 2806.5}
      """;

  static final String DMON =
      """
      #Date       Time        gpu    pwr  gtemp
      #YYYYMMDD   HH:MM:SS    Idx      W      C
       20260302   11:00:00      0    300     63
       20260302   11:00:00      1      -     63
      #Date       Time        gpu    pwr  gtemp
       20260302   11:00:01      0    310     63
      """;

  static final String NVIDIA_SMI =
      """
      timestamp, index, power.limit [W], power.draw [W]
      2026/03/02 11:00:00.000, 0, 700.00 W, 300.00 W
      2026/03/02 11:00:00.020, 1, 700.00 W, 100.00 W
      2026/03/02 11:00:01.000, 0, 700.00 W, 310.00 W
      2026/03/02 11:00:01.020, 1, 700.00 W, 110.00 W
      """;

  /** One GPU in two MIG slices, with its counter. */
  static final String PROMETHEUS =
      """
      {'status':'success','data':{'resultType':'matrix','result':[
      {'metric':{'__name__':'DCGM_FI_DEV_POWER_USAGE','Hostname':'h1','UUID':'g','GPU_I_ID':'2'},'values':[[1772445600,'301'],[1772445601.5,'311']]},
      {'metric':{'__name__':'DCGM_FI_DEV_POWER_USAGE','Hostname':'h1','UUID':'g','GPU_I_ID':'1'},'values':[[1772445600,'300'],[1772445601.5,'310']]},
      {'metric':{'__name__':'DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION','hostname':'h1','UUID':'g'},'values':[[1772445600,'5000'],[1772445601.5,'NaN']]}]}}
      """;

  static final String PUBLISHED_JSON =
      """
      [{'ID':'5.1-0001','Submitter':'Acme','Category':'closed','Platform':'box','Model':'llama3_1-8b','Scenario':'singlestream','Nodes':2,'a#':4,
      'Accelerator':'X (x7)','Performance_Result':700.0,'Performance_Units':'Tokens/s','Power_Result':1000.5,'Power_Units':'Watts'},
      {'ID':'5.1-0002','Submitter':'Acme','Category':'closed','Platform':'cpu','Model':'resnet50','Scenario':'Offline','Nodes':1,'a#':'',
      'Accelerator':'','Performance_Result':9,'Performance_Units':'Samples/s'}]
      """;

  static final String PUBLISHED_CSV =
      """
      Organization,Division,Platform,Model,MlperfModel,Scenario,Result,number_of_nodes,accelerator_model_name,accelerators_per_node,total_accelerators,version,Units
      'Acme','closed','box','llama3_1-8b','llama3.1-8b','SingleStream','700','2','X (x7)','4','8','v5.1','Tokens/s'
      'Acme','open','mix','qwen3-vl','VLM','Server','12.5','2','NVIDIA A + AMD B','8','16','v5.1','Queries/s'
      """;

  static final String POINTS =
      """
      Concurrency;Duration (min);attempts;failed_requests;output_tokens_per_s;TTFT p95 (s);engine
      8;10;100;4;1.250,5;0,25;e 1
      16;;;;2.000,5;0,5;e 1
      """;

  static final String ASSIGNMENTS =
      """
      Host,GPUs,Team,Valid from,Valid to,Accelerator hour price,kWh price (EUR/kWh),Notes,GPU count
      h1,0-2,search,2026-03-01,1 Apr 2026,'€1,234.50',0.30,moved in
      h2,,chat,46082,,2.5 EUR,,,8
      """;

  static final String ASSIGNMENTS_YAML =
      """
      currency: EUR
      assignments:
        - {host: h1, gpus: [0, 1, 2], team: search, valid_from: 2026-03-01, valid_to: 2026-04-01, accelerator_hour_price: 1234.5, kwh_price: '0,30 €'}
        - host: h2
          team: chat
          accelerators: 8
          Valid From: March 1, 2026
          accelerator_hour_price: 2.5
      """;

  static final String USAGE =
      """
      team,model,started_at,ended_at,output_tokens
      search,m,2026-03-01,2026-03-02,'1,200,000'
      """;

  static final String REQUESTS =
      """
      id,sent_at,ended_at,output_tokens,status
      a,2026-03-02 11:00:00.25,2026-03-02 11:00:01,20,ok
      b,2026-03-02 11:00:01,2026-03-02 11:00:03.5,0,500
      """;

  static final String EVENTS =
      """
      [{'type':'run','run':'r','load':'closed','concurrency':1},
      {'type':'request','run':'r','id':'a','sent_at':1772445600,'ended_at':1772445601,'chunk_gaps_us':[5,6]},
      {'type':'verdict','run':'r','task':'a','passed':true}]
      """;

  static final String VERDICTS =
      "{'run':'r','task_id':'a','correct':false}\n{'run':'r','task_id':'b','correct':1}\n";

  /** Two pods on a MIG slice and a whole GPU, as Kubernetes' exporters label them. */
  private static final String PODS =
      """
      {'status':'success','warnings':['store 2 is down'],'data':{'resultType':'matrix','result':[
      {'metric':{'__name__':'DCGM_FI_DEV_POWER_USAGE','Hostname':'h1','gpu':'0','UUID':'GPU-a','exported_namespace':'ml','exported_pod':'a','GPU_I_ID':'1','GPU_I_PROFILE':'3g.40gb','modelName':'NVIDIA A100'},'values':[[1772445600,'300'],[1772445630,'310'],[1772449300,'90']]},
      {'metric':{'__name__':'DCGM_FI_DEV_GPU_UTIL','Hostname':'h1','gpu':'1','UUID':'GPU-b','namespace':'ml','pod':'b','hpc_job':'17'},'values':[[1772445600,'95'],[1772445630,'0']]},
      {'metric':{'__name__':'DCGM_FI_DEV_POWER_USAGE','Hostname':'h1','gpu':'1','UUID':'GPU-b','namespace':'ml','pod':'b','label_team':'x'},'values':[[1772445600,'100'],[1772445630,'110']]},
      {'metric':{'__name__':'amd_gpu_package_power','hostname':'h1','gpu_id':'0','gpu_partition_id':'0','job_id':'9','job_user':'u'},'values':[[1772445600,'655'],[1772445630,'650']]}]}}
      """;

  /** The formats of power logs and of the fleet's tables that no other test shares. */
  private static final Map<String, String> MORE =
      Map.ofEntries(
          Map.entry("spans.json", CallSpecimens.OTLP),
          Map.entry("litellm.jsonl", CallSpecimens.LITELLM),
          Map.entry("envoy.jsonl", CallSpecimens.ENVOY),
          Map.entry("ledger.jsonl", CallSpecimens.EVENTS),
          Map.entry("pods.json", PODS),
          Map.entry(
              "spend.csv",
              "request_id,call_type,startTime,completionStartTime,endTime,model,model_group,prompt_tokens,completion_tokens,metadata\nr-1,acompletion,2026-03-02 10:00:00,2026-03-02 10:00:00.25,2026-03-02 10:00:02,llama,chat,100,20,'{''user_api_key_team_alias'':''a''}'\n"),
          Map.entry(
              "calls.csv",
              "type,service,id,tenant,sent_at,ended_at,input_tokens,output_tokens,weight\ncall,chat,1,a,2026-03-02T10:00:00Z,2026-03-02T10:00:02Z,100,20,1\n"),
          Map.entry(
              "holds.csv",
              "host,holder,valid_from,valid_to,gpus,namespace,labels\nh1,ml/a,2026-03-02 10:00,2026-03-02 12:30,0-3,ml,app=x\n"),
          Map.entry(
              "owners.csv",
              "match,team,cost_center,valid_from\nnamespace=ml-*,search,4711,2026-03-01\n"),
          Map.entry(
              "gauges.csv",
              "host,source,name,sampled_at,value\nh1,0,gpu_utilization,2026-03-02 10:00,0.5\n"),
          Map.entry(
              "services.yaml",
              "services:\n  - service: chat\n    valid_from: 2026-03-01\n    slo_ttft_ms: 0.5 s\n    output_weight: 4\n"),
          Map.entry(
              "amd.json",
              "[{'timestamp':1772445600,'gpu':0,'power':{'socket_power':{'value':270,'unit':'W'}}},\n{'timestamp':1772445601,'gpu':0,'power':{'socket_power':90}}]\n"),
          Map.entry(
              "rocm.txt",
              "=== 1772445600 ===\nGPU[0]\t\t: Average Graphics Package Power (W): 270.0\n=== 1772445601 ===\nGPU[0]\t\t: Average Graphics Package Power (W): 90.0\n"),
          Map.entry(
              "history.csv",
              "entity_id,state,last_changed\nsensor.plug_power,100,2026-03-02T10:00:00Z\nsensor.plug_power,unavailable,2026-03-02T10:00:30Z\nsensor.plug_power,200,2026-03-02T10:01:30Z\n"),
          Map.entry(
              "counter.csv",
              "time,energy (kWh)\n2026-03-02 10:15:00,0.3\n2026-03-02 10:30:00,0.5\n2026-03-02 10:45:00,0.75\n"));

  /** By a file name under which each is recognised. */
  static final SortedMap<String, String> ALL =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("vllm.json", VLLM),
              Map.entry("sglang.jsonl", SGLANG),
              Map.entry("agg.json", INFERENCEX),
              Map.entry("benchmarks.json", GUIDELLM),
              Map.entry("stage_0_lifecycle_metrics.json", STAGE),
              Map.entry("per_request_lifecycle_metrics.json", LIFECYCLES),
              Map.entry("events.jsonl", CLIENT_EVENTS),
              Map.entry("result_summary.json", CLIENT_SUMMARY),
              Map.entry("mlperf_log_detail.txt", LOADGEN_DETAIL),
              Map.entry("mlperf_log_summary.txt", LOADGEN_SUMMARY),
              Map.entry("spl.txt", SPL),
              Map.entry("node_1.txt", NODE_LOG),
              Map.entry("dmon.txt", DMON),
              Map.entry("gpu.csv", NVIDIA_SMI),
              Map.entry("reply.json", PROMETHEUS),
              Map.entry("summary_results.json", PUBLISHED_JSON),
              Map.entry("summary.csv", PUBLISHED_CSV),
              Map.entry("points.csv", POINTS),
              Map.entry("held.csv", ASSIGNMENTS),
              Map.entry("held.yaml", ASSIGNMENTS_YAML),
              Map.entry("jobs.txt", SlurmTest.TABLE),
              Map.entry("jobs.json", SlurmTest.JSON),
              Map.entry("prices.csv", TariffsTest.PRICES),
              Map.entry("fleet.yaml", FleetFilesTest.YAML),
              Map.entry("hosts.csv", FleetFilesTest.HOSTS),
              Map.entry("usage.csv", USAGE),
              Map.entry("requests.csv", REQUESTS),
              Map.entry("events.json", EVENTS),
              Map.entry("verdicts.jsonl", VERDICTS),
              Map.entry(
                  "profile_export.jsonl",
                  "{'metadata':{'x_request_id':'a','request_start_ns':%d,'request_end_ns':%d},'metrics':{'request_latency':{'value':1500.5,'unit':'ms'},'time_to_first_token':{'value':20},'output_sequence_length':{'value':3},'inter_chunk_latency':{'value':[1.5,2]}}}\n"
                      .formatted(TEN, TEN + 2 * Times.SECOND)),
              Map.entry(
                  "profile_export_aiperf.json",
                  "{'input_config':{'endpoint':{'model_names':['m']},'loadgen':{'concurrency':2}},'request_count':{'avg':8.0},'benchmark_duration':{'avg':4.0},'total_osl':{'avg':80.0},'time_to_first_token':{'unit':'ms','p95':30.0}}"),
              Map.entry(
                  "gpu_telemetry_export.jsonl",
                  "{'timestamp_ns':%d,'gpu_uuid':'g','telemetry_data':{'gpu_power_usage':5,'energy_consumption':0.5}}\n"
                      .formatted(TEN))));

  static {
    ALL.putAll(MORE);
  }

  private Specimens() {}

  private static String event(String type, int second, String id, String data) {
    return "{'event_type':'%s','timestamp_ns':%d,'sample_uuid':'%s','conversation_id':'','turn':null,'data':%s}\n"
        .formatted(type, second * Times.SECOND, id, data);
  }
}
