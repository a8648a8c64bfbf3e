package dev.joulebook.ingest.workload;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.importing.Tokenizer;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.Times;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A workload: a weighted mix of classes of task, or a trace. */
public final class TaskMix {
  private final List<TaskClass> classes = new ArrayList<>();
  private final @Nullable Trace trace;
  private final Vocabulary vocabulary;
  private final boolean warm;

  /** The keys of an experiment that choose its workload, besides those of {@link TaskConfig}. */
  public record Config(
      @Nullable Boolean warmCache, @Nullable Path trace, @Nullable List<TaskConfig> classes) {}

  public TaskMix(ConfigReader reader, @Nullable Tokenizer tokenizer) {
    Config config = reader.bindPart(Config.class);
    TaskConfig own = reader.bindPart(TaskConfig.class);
    vocabulary = new Vocabulary(tokenizer);
    warm = requireNonNullElse(config.warmCache(), false);
    trace = config.trace() == null ? null : Trace.read(new InputFile(config.trace()));
    if (trace != null) {
      Keys.refuse("classes", config.classes());
    }
    classes.addAll(
        reader.each(
            "classes",
            config.classes(),
            each -> {
              Keys.require("name", each.name());
              return new TaskClass(each, reader);
            }));
    if (trace != null || !classes.isEmpty()) {
      Keys.refuseAllBut(own);
    } else {
      Keys.refuse("name", own.name());
      Keys.refuse("weight", own.weight());
      classes.add(new TaskClass(own, reader));
    }
  }

  public boolean isWarm() {
    return warm;
  }

  /** The seconds from the first arrival to the last at full speed; null unless this is a trace. */
  public @Nullable Double traceSeconds() {
    return trace == null ? null : Times.seconds(trace.lengthNanos());
  }

  /** How many tasks make one pass over the prompt files. */
  public int promptCount() {
    return classes.stream().mapToInt(TaskClass::promptCount).sum();
  }

  /**
   * The tasks of one phase, without end unless they are a trace's.
   *
   * @param lengthSeed decides classes and lengths, so points that share it get like work
   * @param textSeed decides the words
   */
  public Iterator<Task> tasks(long lengthSeed, long textSeed, double traceSpeed) {
    Texts texts = new Texts(vocabulary, textSeed, warm);
    if (trace != null) {
      return trace.tasks(texts, traceSpeed);
    }
    Random random = new Random(lengthSeed);
    List<Supplier<Task>> makers = classes.stream().map(each -> each.tasks(random, texts)).toList();
    double total = classes.stream().mapToDouble(TaskClass::weight).sum();
    return Stream.generate(() -> makers.get(pick(random.nextDouble() * total)).get()).iterator();
  }

  /** A short request that shares nothing with any phase. */
  public Message probe(long seed) {
    return Message.user(new Texts(vocabulary, seed, false).madeUp("", 0, 8));
  }

  private int pick(double point) {
    double left = point;
    for (int i = 0; i < classes.size() - 1; i++) {
      left -= classes.get(i).weight();
      if (left < 0) {
        return i;
      }
    }
    return classes.size() - 1;
  }

  @Override
  public String toString() {
    return trace != null
        ? trace.name()
        : classes.stream().map(TaskClass::toString).collect(joining("; "));
  }
}
