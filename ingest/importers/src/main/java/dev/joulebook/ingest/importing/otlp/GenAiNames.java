package dev.joulebook.ingest.importing.otlp;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.TokenCounts;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.ingest.importing.calls.Vocabulary.Term;

/**
 * The attributes that are read from a span: those of the GenAI conventions, new and old, and of
 * vLLM, SGLang, LiteLLM, OpenInference and OpenLLMetry.
 */
final class GenAiNames {
  final Vocabulary all = new Vocabulary();

  final TokenCounts.Terms tokens =
      new TokenCounts.Terms(
          all.term(
              "gen_ai.usage.input_tokens",
              "gen_ai.usage.prompt_tokens",
              "llm.token_count.prompt",
              "llm.usage.prompt_tokens"),
          all.term(
              "gen_ai.usage.output_tokens",
              "gen_ai.usage.completion_tokens",
              "llm.token_count.completion",
              "llm.usage.completion_tokens"),
          all.term(
              "gen_ai.usage.cache_read.input_tokens",
              "gen_ai.usage.cache_read_input_tokens",
              "gen_ai.usage.cached_tokens",
              "llm.token_count.prompt_details.cache_read"),
          all.term(
              "gen_ai.usage.cache_write.input_tokens",
              "gen_ai.usage.cache_creation.input_tokens",
              "gen_ai.usage.cache_creation_input_tokens",
              "llm.token_count.prompt_details.cache_write"),
          all.term(
              "gen_ai.usage.reasoning.output_tokens",
              "gen_ai.usage.reasoning_tokens",
              "llm.usage.reasoning_tokens",
              "llm.token_count.completion_details.reasoning"));

  /** LiteLLM's request model is an alias, which its response model may repeat. */
  final Term model =
      all.term(
          "litellm.provider.model",
          "gen_ai.response.model",
          "gen_ai.request.model",
          "llm.model_name",
          "embedding.model_name");

  final Term operation =
      all.term(
          "gen_ai.operation.name",
          "openinference.span.kind",
          "llm.request.type",
          "traceloop.span.kind");

  /** Only an inference engine has these. */
  final Term engineLatency = all.term("gen_ai.latency.e2e", "gen_ai.latency.time_to_first_token");

  final Term firstTokenS =
      all.term("gen_ai.latency.time_to_first_token", "gen_ai.response.time_to_first_chunk");

  final Term finishReason =
      all.term(
          "gen_ai.response.finish_reasons",
          "gen_ai.completion.0.finish_reason",
          "llm.finish_reason");

  final Term errorType = all.term("error.type");
  final Term exceptionType = all.term("exception.type");
  final Term httpStatus = all.term("http.response.status_code", "http.status_code");
  final Term responseId = all.term("gen_ai.response.id");
  final Term requestId = all.term("gen_ai.request.id");
  final Term serviceName = all.term("service.name");
  final Term ownHost = all.term("k8s.node.name", "host.name");

  final Term service;
  final Term tenant;
  final Term task;
  final Term host;

  GenAiNames(CallMapping mapping) {
    service = all.term(mapping.service());
    tenant =
        all.termOr(
            mapping.tenant(),
            "litellm.team.alias",
            "metadata.user_api_key_team_alias",
            "litellm.team.id",
            "metadata.user_api_key_team_id");
    task = all.term(mapping.task());
    host = all.term(mapping.host());
  }
}
