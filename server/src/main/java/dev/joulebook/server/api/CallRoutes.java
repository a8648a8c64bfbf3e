package dev.joulebook.server.api;

import static io.javalin.http.HandlerType.POST;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.ingest.importing.gateways.Gateway;
import dev.joulebook.ingest.importing.otlp.OtlpEncoding;
import dev.joulebook.ingest.importing.otlp.OtlpReader;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Reject;
import dev.joulebook.server.calls.CallBatch;
import dev.joulebook.server.calls.CallIntake;
import dev.joulebook.server.runtime.FailureMessages;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Takes spans and gateways' logs in. Only the events that are made of them are kept. */
final class CallRoutes {
  /** Each holds its body, prompts included, in memory while it is decoded. */
  private static final int MOST_LARGE_BODIES = 3;

  private static final int SMALL_BODY_BYTES = 256 << 10;
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  @FunctionalInterface
  private interface Decoder {
    void decode(byte[] body, CallBatch batch) throws IOException;
  }

  private final Supplier<RunningPipeline> pipeline;
  private final CallIntake intake;
  private final Semaphore largeBodies = new Semaphore(MOST_LARGE_BODIES, true);

  CallRoutes(Supplier<RunningPipeline> pipeline, CallIntake intake) {
    this.pipeline = pipeline;
    this.intake = intake;
  }

  List<Route> routes() {
    return List.of(
        new Route(POST, Route.OTLP_PREFIX + "traces", Role.WRITE, this::traces),
        Route.json(POST, "/calls/litellm", Role.WRITE, request -> log(Gateway.LITELLM, request)),
        Route.json(POST, "/calls/envoy", Role.WRITE, request -> log(Gateway.ENVOY, request)));
  }

  /** An OTLP client expects a Status message, in the encoding of its request. */
  static void refuseOtlp(Context request, String reason) {
    OtlpEncoding encoding = OtlpEncoding.of(request.contentType()).orElse(OtlpEncoding.JSON);
    request.contentType(encoding.contentType()).result(encoding.status(reason));
  }

  private void traces(Context request) throws IOException, InterruptedException {
    OtlpEncoding encoding =
        OtlpEncoding.of(request.contentType())
            .orElseThrow(
                () ->
                    new ApiException(
                        415,
                        "Content-Type must be application/x-protobuf or application/json; set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf"));
    OtlpReader reader = intake.spans();
    CallBatch batch =
        take(
            request,
            CallIntake.OTLP,
            encoding == OtlpEncoding.JSON ? reader::readJson : reader::readProtobuf);
    String first = batch.rejects().stream().map(Reject::reason).findFirst().orElse("");
    request
        .contentType(encoding.contentType())
        .result(encoding.response(batch.total(Tally.REJECTED), first));
  }

  private Map<String, Object> log(Gateway gateway, Context request)
      throws IOException, InterruptedException {
    CallMapping mapping =
        intake.mapping().allIn(Fields.nameOf("service", request.queryParam("service")));
    CallBatch batch =
        take(
            request,
            Words.label(gateway),
            (body, sink) -> gateway.log(mapping, null, sink).read(new String(body, UTF_8)));
    Map<String, Object> reply = new LinkedHashMap<>();
    reply.put("accepted", batch.total(Tally.ACCEPTED));
    reply.put("ignored", batch.total(Tally.IGNORED) + batch.total(Tally.CACHE_HIT));
    reply.put("rejected_count", batch.total(Tally.REJECTED));
    reply.put("rejected", EventRoutes.listed(batch.rejects()));
    return reply;
  }

  private CallBatch take(Context request, String source, Decoder decoder)
      throws IOException, InterruptedException {
    RunningPipeline running = pipeline.get();
    CallBatch batch = decode(request, decoder);
    try {
      intake.publish(source, batch, running);
    } catch (IllegalStateException | BadInputException trouble) {
      // Whatever ails Kafka, the sender should keep its batch and try again.
      throw new ApiException(503, FailureMessages.describe(trouble));
    }
    return batch;
  }

  private CallBatch decode(Context request, Decoder decoder)
      throws IOException, InterruptedException {
    long length = request.req().getContentLengthLong();
    boolean large =
        length < 0 || length > SMALL_BODY_BYTES || request.header("Content-Encoding") != null;
    if (large && !largeBodies.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new ApiException(429, "the server is busy with other large requests");
    }
    try {
      byte[] body = RequestBody.bytes(request, OtlpReader.LONGEST_REQUEST_BYTES);
      CallBatch batch = new CallBatch();
      // The same body gives the same rejects, so sending it again adds none.
      batch.from(() -> "http:" + new Fingerprint().add(new String(body, ISO_8859_1)).hex());
      decoder.decode(body, batch);
      batch.end();
      return batch;
    } catch (UnreadableBatch broken) {
      throw new ApiException(400, "none of the body was taken: " + broken.getMessage());
    } finally {
      largeBodies.release(large ? 1 : 0);
    }
  }
}
