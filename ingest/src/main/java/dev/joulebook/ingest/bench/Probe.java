package dev.joulebook.ingest.bench;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.load.NettyLoop;
import dev.joulebook.ingest.load.Reply;
import dev.joulebook.ingest.load.Transport;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One small request, so that a wrong URL, key or model fails at once and in the server's own words.
 */
final class Probe {
  private static final int OUTPUT_TOKENS = 4;

  private Probe() {}

  /** Returns a line on how it went. */
  static String check(NettyLoop loop, Transport transport, Experiment experiment)
      throws InterruptedException {
    CompletableFuture<Reply> answered = new CompletableFuture<>();
    Transport.Call call =
        new Transport.Call(
            "probe", List.of(experiment.mix.probe(~experiment.seed)), OUTPUT_TOKENS, false);
    double patienceS = experiment.target.probeTimeoutS();
    loop.at(
        0,
        () ->
            loop.at(
                loop.now() + Math.round(patienceS * 1e9),
                transport.send(call, answered::complete)));
    loop.await(answered, Duration.ofDays(2));
    Reply reply = answered.join();
    String outcome =
        experiment.target.withoutSecrets(
            Words.shorten(requireNonNullElse(reply.error(), Words.label(reply.status())), 300));
    boolean late = reply.status() == Status.TIMEOUT || reply.status() == Status.CANCELLED;
    outcome = late ? "no whole answer within " + Numbers.rounded(patienceS) + " s" : outcome;
    int http = reply.httpStatus();
    if (reply.status() == Status.OK) {
      Reply.Usage usage = reply.usage();
      return "the probe was answered"
          + (usage.output() == null
              ? ", without token counts"
              : " (%d tokens in, %d out)".formatted(usage.input(), usage.output()));
    }
    // The endpoint is the right one, and how it fails is worth measuring.
    if (http == 200 && (reply.status() != Status.ERROR || reply.output().chunks() > 0)) {
      return "the probe reached the model, but failed: " + outcome;
    }
    String failure = experiment.target.label() + " failed the probe: " + outcome;
    if (http >= 500 || http == 429 || late) {
      throw new IllegalStateException(
          failure + "; check that the server is ready" + (late ? ", or raise --timeout" : ""));
    }
    throw new BadInputException(
        failure
            + (http == 401 || http == 403
                ? "; set OPENAI_API_KEY, or --api-key-env"
                : "; check --url, --api and --model"));
  }
}
