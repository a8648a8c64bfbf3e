package dev.joulebook.ingest.importing.otlp;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.TokenCounts;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.ingest.importing.calls.Vocabulary.Key;

/**
 * The attributes that are read from a span: those of the GenAI conventions, new and old, and of
 * vLLM, SGLang, LiteLLM, OpenInference and OpenLLMetry.
 */
final class GenAiNames {
  final Vocabulary all = new Vocabulary();

  final TokenCounts.Keys tokens =
      new TokenCounts.Keys(
          all.key(
              "gen_ai.usage.input_tokens",
              "gen_ai.usage.prompt_tokens",
              "llm.token_count.prompt",
              "llm.usage.prompt_tokens"),
          all.key(
              "gen_ai.usage.output_tokens",
              "gen_ai.usage.completion_tokens",
              "llm.token_count.completion",
              "llm.usage.completion_tokens"),
          all.key(
              "gen_ai.usage.cache_read.input_tokens",
              "gen_ai.usage.cache_read_input_tokens",
              "gen_ai.usage.cached_tokens",
              "llm.token_count.prompt_details.cache_read"),
          all.key(
              "gen_ai.usage.cache_write.input_tokens",
              "gen_ai.usage.cache_creation.input_tokens",
              "gen_ai.usage.cache_creation_input_tokens",
              "llm.token_count.prompt_details.cache_write"),
          all.key(
              "gen_ai.usage.reasoning.output_tokens",
              "gen_ai.usage.reasoning_tokens",
              "llm.usage.reasoning_tokens",
              "llm.token_count.completion_details.reasoning"));

  /** LiteLLM's request model is an alias, which its response model may repeat. */
  final Key model =
      all.key(
          "litellm.provider.model",
          "gen_ai.response.model",
          "gen_ai.request.model",
          "llm.model_name",
          "embedding.model_name");

  final Key operation =
      all.key(
          "gen_ai.operation.name",
          "openinference.span.kind",
          "llm.request.type",
          "traceloop.span.kind");

  /** Only an inference engine has these. */
  final Key engineLatency = all.key("gen_ai.latency.e2e", "gen_ai.latency.time_to_first_token");

  final Key firstTokenS =
      all.key("gen_ai.latency.time_to_first_token", "gen_ai.response.time_to_first_chunk");

  final Key finishReason =
      all.key(
          "gen_ai.response.finish_reasons",
          "gen_ai.completion.0.finish_reason",
          "llm.finish_reason");

  final Key errorType = all.key("error.type");
  final Key exceptionType = all.key("exception.type");
  final Key httpStatus = all.key("http.response.status_code", "http.status_code");
  final Key responseId = all.key("gen_ai.response.id");
  final Key requestId = all.key("gen_ai.request.id");
  final Key serviceName = all.key("service.name");
  final Key ownHost = all.key("k8s.node.name", "host.name");

  final Key service;
  final Key tenant;
  final Key task;
  final Key host;

  GenAiNames(CallMapping mapping) {
    service = all.key(mapping.service());
    tenant =
        all.keyOr(
            mapping.tenant(),
            "litellm.team.alias",
            "metadata.user_api_key_team_alias",
            "litellm.team.id",
            "metadata.user_api_key_team_id");
    task = all.key(mapping.task());
    host = all.key(mapping.host());
  }
}
