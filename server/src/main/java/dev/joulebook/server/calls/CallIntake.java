package dev.joulebook.server.calls;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.gateways.Gateway;
import dev.joulebook.ingest.importing.otlp.OtlpReader;
import dev.joulebook.model.Words;
import dev.joulebook.server.api.RunningPipeline;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What serve's doors for calls share: the user's mapping, and the counts since it started. */
public final class CallIntake {
  /** The source of spans, beside the names of the gateways. */
  public static final String OTLP = "otlp";

  private final CallMapping mapping;
  private final OtlpReader spans;
  private final Map<List<String>, Long> counts = new ConcurrentHashMap<>();

  public CallIntake(CallMapping mapping) {
    this.mapping = mapping;
    spans = new OtlpReader(mapping);
    // A counter that is there from the start shows its first rise.
    add(OTLP, new CallBatch());
    Stream.of(Gateway.values()).forEach(gateway -> add(Words.label(gateway), new CallBatch()));
  }

  public CallMapping mapping() {
    return mapping;
  }

  public OtlpReader spans() {
    return spans;
  }

  /** Returns once Kafka has the batch, and only then counts it. */
  public void publish(String source, CallBatch batch, RunningPipeline pipeline)
      throws InterruptedException {
    List<byte[]> messages = batch.messages();
    if (!messages.isEmpty()) {
      pipeline.publish(messages);
    }
    add(source, batch);
  }

  /** By source and outcome. */
  public Map<List<String>, Long> counts() {
    return Map.copyOf(counts);
  }

  private void add(String source, CallBatch batch) {
    for (Tally tally : Tally.values()) {
      counts.merge(List.of(source, Words.label(tally)), batch.total(tally), Long::sum);
    }
  }
}
