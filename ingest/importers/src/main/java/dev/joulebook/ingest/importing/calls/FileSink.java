package dev.joulebook.ingest.importing.calls;

import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.event.Status;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the calls of one file to an import, and then says what was left out. */
public final class FileSink implements CallSink {
  /** Reads JSON, and gives what it finds to this sink. */
  @FunctionalInterface
  public interface JsonReader {
    void read(Reader json) throws IOException;
  }

  private final InputFile file;
  private final Intake intake;
  private final Map<Tally, Long> counts = new EnumMap<>(Tally.class);
  private long line = 1;
  private boolean byLine;
  private long withoutTokens;
  private boolean anyTenant;
  private boolean anyTask;

  public FileSink(InputFile file, Intake intake) {
    this.file = file;
    this.intake = intake;
  }

  /** Reads a line at a time where it can, so that a broken line costs only itself. */
  public void readJson(JsonReader reader) {
    String first = file.head().get(0).text().strip();
    byLine =
        (file.isJsonLines() || !file.isJson())
            && !(first.endsWith("[") || first.endsWith("{"))
            && file.head().stream().allMatch(Line::whole);
    if (byLine) {
      file.eachLine(each -> readLine(each, reader));
      return;
    }
    try (Reader text = file.lenientReader()) {
      reader.read(text);
    } catch (UnreadableBatch broken) {
      reject(broken.fault().at("the rest of the file is left out"));
    } catch (IOException failure) {
      throw file.unreadable(failure);
    }
  }

  @Override
  public void accept(Event event) {
    intake.accept(event);
    if (event instanceof Span span) {
      see(span.tenant(), span.task());
      withoutTokens += span.modelCall() && span.status() == Status.OK && !span.hasUsage() ? 1 : 0;
    } else if (event instanceof Call call) {
      see(call.tenant(), call.task());
      withoutTokens +=
          call.status() == Status.OK && call.inputTokens() == null && call.outputTokens() == null
              ? 1
              : 0;
    }
  }

  @Override
  public void count(Tally tally) {
    counts.merge(tally, 1L, Long::sum);
  }

  @Override
  public void reject(BadInputException fault) {
    count(Tally.REJECTED);
    intake.reject(file, new Line(line), total(Tally.REJECTED), Redaction.of(fault));
  }

  @Override
  public void atLine(long number) {
    if (!byLine) {
      line = number;
    }
  }

  /** {@code noun} is what the file holds one of for each record, such as span. */
  public void finish(String noun) {
    if (total(Tally.IGNORED) + total(Tally.CACHE_HIT) > 0) {
      intake.allowEmpty();
    }
    note(total(Tally.IGNORED), noun, "ignored %s with no model call");
    note(
        total(Tally.CACHE_HIT),
        noun,
        "ignored %s answered from the gateway's cache, where no accelerator worked");
    note(
        total(Tally.UNCLEAR_EVALUATION),
        "evaluation",
        "ignored %s with neither a clear label nor a score of 0 or 1; set pass_at_least or pass_at_most in --call-map");
    note(
        withoutTokens,
        noun,
        "no token counts in %s of a successful model call; a stream needs stream_options.include_usage");
    CallMapping mapping = intake.callMapping();
    noteUnmatched("tenant", mapping.tenant(), anyTenant);
    noteUnmatched("task", mapping.task(), anyTask);
  }

  private void readLine(Line each, JsonReader reader) {
    line = each.number();
    if (each.isRemark()) {
      return;
    }
    String text;
    try {
      text = each.requireIntact();
    } catch (BadInputException damaged) {
      reject(damaged);
      return;
    }
    try {
      reader.read(new StringReader(text));
    } catch (UnreadableBatch broken) {
      reject(broken.fault());
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private void see(@Nullable String tenant, @Nullable String task) {
    anyTenant |= tenant != null;
    anyTask |= task != null;
  }

  private void noteUnmatched(String field, List<String> names, boolean found) {
    if (!names.isEmpty() && !found && total(Tally.ACCEPTED) > 0) {
      intake.note(
          "%s: nothing in it has %s, so its calls have no %s; check --call-map"
              .formatted(file, String.join(" or ", names), field));
    }
  }

  private void note(long count, String noun, String text) {
    if (count > 0) {
      intake.note(file + ": " + text.formatted(Words.count(count, noun)));
    }
  }

  private long total(Tally tally) {
    return counts.getOrDefault(tally, 0L);
  }
}
