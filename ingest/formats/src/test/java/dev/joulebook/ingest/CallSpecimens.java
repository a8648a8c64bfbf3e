package dev.joulebook.ingest;

/** What senders of calls write, of our own making, with ' for ". Files and routes take the same. */
public final class CallSpecimens {
  /** A gateway's span with a verdict, and its engine's, which failed. */
  public static final String OTLP =
      """
      {'resourceSpans':[{'resource':{'attributes':[{'key':'service.name','value':{'stringValue':'chat'}},{'key':'k8s.node.name','value':{'stringValue':'h1'}}]},'scopeSpans':[{'spans':[\
      {'traceId':'0af7651916cd43dd8448eb211c80319c','spanId':'0000000000000001','traceState':'ot=th:c','kind':3,'startTimeUnixNano':'1772445600000000000','endTimeUnixNano':'1772445602000000000',\
      'attributes':[{'key':'gen_ai.request.model','value':{'stringValue':'m'}},{'key':'gen_ai.response.id','value':{'stringValue':'r-1'}},{'key':'gen_ai.usage.input_tokens','value':{'intValue':'100'}},\
      {'key':'gen_ai.usage.output_tokens','value':{'intValue':20}},{'key':'gen_ai.usage.cache_read.input_tokens','value':{'intValue':'60'}},{'key':'gen_ai.usage.cache_write.input_tokens','value':{'intValue':'9'}},\
      {'key':'litellm.team.alias','value':{'stringValue':'search'}},{'key':'gen_ai.response.finish_reasons','value':{'arrayValue':{'values':[{'stringValue':'stop'}]}}}],\
      'events':[{'name':'gen_ai.evaluation.result','timeUnixNano':'1772445602000000000','attributes':[{'key':'gen_ai.evaluation.name','value':{'stringValue':'relevance'}},\
      {'key':'gen_ai.evaluation.score.label','value':{'stringValue':'pass'}},{'key':'gen_ai.evaluation.score.value','value':{'doubleValue':0.9}}]}]},\
      {'traceId':'0af7651916cd43dd8448eb211c80319c','spanId':'0000000000000002','parentSpanId':'0000000000000001','startTimeUnixNano':1772445600100000000,'endTimeUnixNano':1772445601900000000,'status':{'code':2},\
      'attributes':[{'key':'gen_ai.latency.time_to_first_token','value':{'doubleValue':0.25}},{'key':'gen_ai.usage.prompt_tokens','value':{'doubleValue':100.0}},{'key':'gen_ai.request.id','value':{'stringValue':'cmpl-a-0'}},\
      {'key':'http.response.status_code','value':{'intValue':'429'}},{'key':'error.type','value':{'stringValue':'Timeout'}}]}]}]}]}
      """;

  public static final String LITELLM =
      """
      {'id':'r-1','trace_id':'t-1','call_type':'acompletion','stream':true,'status':'success','cache_hit':null,\
      'startTime':1772445600.0,'completionStartTime':1772445600.25,'endTime':1772445602.0,'model':'llama','model_group':'chat',\
      'prompt_tokens':100,'completion_tokens':20,'metadata':{'user_api_key_team_alias':'search','usage_object':{'prompt_tokens_details':{'cached_tokens':60}}},\
      'request_tags':['eu'],'response':{'choices':[{'finish_reason':'stop'}]},'error_information':{'error_class':'','error_code':''}}
      {'request_id':'r-2','session_id':'t-1','call_type':'acompletion','status':'failure','cache_hit':'None','startTime':'2026-03-02T10:00:00Z','endTime':'2026-03-02T10:00:02Z',\
      'model':'llama','model_group':'chat','prompt_tokens':0,'completion_tokens':0,'metadata':'{\\'error_information\\':{\\'error_code\\':\\'429\\'}}'}
      """;

  public static final String ENVOY =
      """
      {'start_time':'2026-03-02T10:00:00.000Z','duration':2000,'response_code':200,'response_flags':'-','gen_ai.request.model':'chat',\
      'gen_ai.response.model':'llama','gen_ai.usage.input_tokens':100,'gen_ai.usage.output_tokens':'20','token_latency_ttft':250,'x-request-id':'r-1'}
      {'start_time':'2026-03-02T10:00:01.000Z','duration':'5','response_code':0,'response_flags':'DC','gen_ai.request.model':'chat','gen_ai.usage.input_tokens':null}
      """;

  /** One of each kind of event of the fleet and of traffic. */
  public static final String EVENTS =
      """
      {'type':'call','service':'chat','id':'1','sent_at':1772445600,'first_token_at':1772445600.2,'ended_at':1772445601,'tenant':'a','weight':2,'input_tokens':9,'output_tokens':3}
      {'type':'span','service':'chat','trace':'a','id':'b','parent':'c','sent_at':1772445600,'ended_at':1772445601}
      {'type':'verdict','service':'chat','task':'1','passed':true}
      {'type':'service','service':'chat','valid_from':'2026-03-01T00:00:00Z','slo_ttft_ms':500,'output_weight':4}
      {'type':'host','host':'h*','valid_from':1772445600,'site':'s','accelerators':8,'currency':'USD','pue':1.2}
      {'type':'hold','host':'h1','holder':'ml/a','valid_from':1772445600,'valid_to':1772449200,'gpus':['0','1'],'labels':{'app':'x'}}
      {'type':'owner','match':'namespace=ml-*','valid_from':1772445600,'team':'t'}
      {'type':'tariff','site':'s','valid_from':1772445600,'valid_to':1772449200,'kwh_price':-0.1,'currency':'USD'}
      {'type':'assignment','host':'h1','team':'t','service':'chat','valid_from':1772445600,'accelerators':1}
      {'type':'gauge','host':'h1','source':'0','name':'gpu_utilization','sampled_at':1772445600,'value':0.5}
      """;

  private CallSpecimens() {}
}
