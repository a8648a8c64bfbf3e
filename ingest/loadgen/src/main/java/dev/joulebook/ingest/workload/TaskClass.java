package dev.joulebook.ingest.workload;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One kind of task in a mix: made-up prompts of given lengths, or prompts from a file. */
final class TaskClass {
  private record Shape(Lengths input, Lengths output, boolean withHistory, long pauseNanos) {
    static Shape of(TaskConfig.Step step, ConfigReader reader) {
      return new Shape(
          Lengths.read(reader, "input_tokens", requireNonNullElse(step.inputTokens(), "512")),
          Lengths.read(reader, "output_tokens", requireNonNullElse(step.outputTokens(), "128")),
          requireNonNullElse(step.history(), true),
          Math.round(requireNonNullElse(step.pauseS(), 0.0) * 1e9));
    }

    @Override
    public String toString() {
      return "in " + input.description() + " out " + output.description();
    }
  }

  private final @Nullable String name;
  private final double weight;
  private final double sharedPrefix;
  private final List<Shape> steps = new ArrayList<>();
  private final @Nullable AnswerCheck check;
  private final List<PromptFile.Prompt> prompts;
  private final String description;

  TaskClass(TaskConfig config, ConfigReader reader) {
    name = config.name();
    weight = requireNonNullElse(config.weight(), 1.0);
    sharedPrefix = requireNonNullElse(config.sharedPrefix(), 0.0);
    int turns = requireNonNullElse(config.turns(), 1L).intValue();
    steps.addAll(reader.each("steps", config.steps(), step -> Shape.of(step, reader)));
    if (steps.isEmpty()) {
      steps.addAll(Collections.nCopies(turns, Shape.of(config.turn(), reader)));
    } else {
      Keys.refuseAllBut(config.turn());
    }
    String checkText = config.check();
    AnswerCheck given = checkText == null ? null : AnswerCheck.parse(checkText);
    Path path = config.prompts();
    if (path == null) {
      prompts = List.of();
      check = given == null ? null : given.expecting(null);
      description =
          steps.stream().distinct().map(Shape::toString).collect(joining(", then "))
              + (steps.size() > 1 ? " in " + steps.size() + " steps" : "")
              + (sharedPrefix > 0 ? ", shared prefix " + sharedPrefix : "");
      return;
    }
    if (config.inputTokens() != null || config.steps() != null || sharedPrefix > 0) {
      throw new BadInputException(
          "prompts come as they are; leave out input_tokens, steps and shared_prefix");
    }
    InputFile file = new InputFile(path);
    prompts = PromptFile.read(file, config.turns() != null ? turns : Integer.MAX_VALUE, given);
    check = null;
    description =
        file.name()
            + " out "
            + steps.get(0).output().description()
            + (config.turns() != null ? ", up to " + Words.count(turns, "turn") : "");
  }

  double weight() {
    return weight;
  }

  int promptCount() {
    return prompts.size();
  }

  /** This class's tasks in turn. */
  Supplier<Task> tasks(Random lengths, Texts texts) {
    if (prompts.isEmpty()) {
      return () -> madeUp(lengths, texts);
    }
    List<PromptFile.Prompt> shuffled = new ArrayList<>(prompts);
    Collections.shuffle(shuffled, lengths);
    int[] next = {0};
    return () -> fromFile(shuffled.get(next[0]++ % shuffled.size()), lengths, texts);
  }

  private Task madeUp(Random lengths, Texts texts) {
    List<Task.Step> made = new ArrayList<>();
    for (Shape shape : steps) {
      int tokens = shape.input().draw().applyAsInt(lengths);
      // A later turn shares its prefix with its own history already.
      int shared =
          made.isEmpty() || !shape.withHistory() ? (int) Math.round(tokens * sharedPrefix) : 0;
      String prompt = texts.madeUp(name + "/" + made.size(), shared, tokens - shared);
      made.add(
          step(
              List.of(Message.user(prompt)),
              shape.output().draw().applyAsInt(lengths),
              shape,
              made.isEmpty(),
              tokens));
    }
    return new Task(name, made, check, 0);
  }

  private Task fromFile(PromptFile.Prompt prompt, Random lengths, Texts texts) {
    Shape shape = steps.get(0);
    List<Task.Step> made = new ArrayList<>();
    for (List<Message> turn : prompt.turns()) {
      int output =
          requireNonNullElse(prompt.outputTokens(), shape.output().draw().applyAsInt(lengths));
      made.add(
          step(
              made.isEmpty() || !shape.withHistory() ? texts.marked(turn) : turn,
              output,
              shape,
              made.isEmpty(),
              null));
    }
    return new Task(name, made, prompt.check(), 0);
  }

  private static Task.Step step(
      List<Message> messages,
      int output,
      Shape shape,
      boolean first,
      @Nullable Integer promptTokens) {
    return new Task.Step(
        messages, output, shape.withHistory(), first ? 0 : shape.pauseNanos(), promptTokens);
  }

  @Override
  public String toString() {
    return name == null
        ? description
        : "%s x%s: %s".formatted(name, Numbers.rounded(weight), description);
  }
}
