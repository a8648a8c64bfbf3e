package dev.joulebook.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Feeds a reader seeded, damaged copies of a good input. Each must end in a result or a refusal of
 * one line. {@code -Dmutations=N} sets the copies of each input, {@code -Dmutations.seed=N} gives
 * others, and {@code -Dmutations.seconds=N} is the time that one may take.
 */
public final class Mutations {
  private static final long SEED = Long.getLong("mutations.seed", 0);

  /** By default it only ends a hang. */
  private static final long MOST_SECONDS = Long.getLong("mutations.seconds", 180);

  /** No copy is over 200 kB. Garbage counts too. */
  private static final long MOST_ALLOCATED_BYTES = 512 << 20;

  private static final Pattern JAVA_SHOWS =
      Pattern.compile("\\bjava\\.[a-z]+\\.[A-Za-z]|\\wException\\b");
  private static final Pattern TOKEN =
      Pattern.compile("\"[^\"]*\"|[-\\d.]+|\\w+|\\[[^\\[\\]]*]|\\{[^{}]*}");
  private static final List<String> ODD =
      List.of(
          "",
          "null",
          "0",
          "-1",
          "0.5",
          "1e308",
          "-1e308",
          "1e-320",
          "1e999999999",
          "1e-999999999",
          "NaN",
          "Infinity",
          ".inf",
          "9223372036854775807",
          "-9223372036854775808",
          "99999999999999999999",
          "2147483647",
          "2147483648",
          "\"1e999999999\"",
          "\"-1\"",
          "\"NaN\"",
          "0-2147483646",
          "0000-00-00",
          "9999-12-31T23:59:59Z",
          "\"1969-12-31T23:59:59Z\"",
          "[]",
          "[[1]]",
          "[null]",
          "[1,\"a\"]",
          "{}",
          "{\"a\":1}",
          "{\"\":null}",
          "true",
          "\"\"",
          "\" \"",
          "\"x\"",
          "\"*\"",
          "\"%s{}$1\\\\\"",
          "\"\\ud800\"",
          "\"a\\nb\\u0000\"",
          "\"",
          "'",
          "\\",
          "\n",
          ",",
          ":",
          "|",
          "\u0000",
          "\u20ac",
          "\u0663",
          "&a [*a]",
          "*a",
          "!!binary x",
          "!!int x",
          "!!map x",
          "!!float \"\"",
          "!!set {a}",
          "!!pairs [a: 1]",
          "!!timestamp 2026-03-02",
          "? [a]",
          "<<: 1",
          "[".repeat(5000),
          "[".repeat(400) + "]".repeat(400),
          "{\"a\":".repeat(3000),
          "9".repeat(2000),
          "a-".repeat(20_000),
          "\"" + "x".repeat(70_000) + "\"");

  /** Reads one copy. */
  @FunctionalInterface
  public interface Reader<T> {
    void read(T copy) throws Exception;
  }

  private Mutations() {}

  /** In {@code good}, ' stands for ". */
  public static void ofText(String good, int copies, Reader<String> reader) throws Exception {
    String text = good.replace('\'', '"');
    each(
        text,
        random -> damage(random.nextBoolean() ? text : damage(text, random), random),
        copies,
        reader);
  }

  public static void ofBytes(byte[] good, int copies, Reader<byte[]> reader) throws Exception {
    each(
        good,
        random -> damage(random.nextBoolean() ? good : damage(good, random), random),
        copies,
        reader);
  }

  /** The good input must be read without a refusal. Fails with one copy for each kind of fault. */
  public static <T> void each(T good, Function<Random, T> damaged, int copies, Reader<T> reader)
      throws Exception {
    reader.read(good);
    Random random = new Random(shown(good).hashCode() + SEED);
    Map<String, String> faults = new LinkedHashMap<>();
    ExecutorService worker = Executors.newSingleThreadExecutor(Mutations::daemon);
    try {
      for (int i = 0; i < Integer.getInteger("mutations", copies); i++) {
        T copy = damaged.apply(random);
        try {
          worker.submit(() -> readWithinLimits(copy, reader)).get(MOST_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException crash) {
          faults.putIfAbsent(
              origin(crash.getCause()),
              "copy %d: %s, for %s"
                  .formatted(
                      i,
                      Words.shorten(crash.getCause().toString().replace('\n', ' '), 300),
                      change(good, copy)));
        } catch (TimeoutException hang) {
          faults.put("a hang", "copy %d: %s".formatted(i, change(good, copy)));
          break;
        }
      }
    } finally {
      worker.shutdownNow();
    }
    if (!faults.isEmpty()) {
      throw new AssertionError(
          faults.entrySet().stream().map(Object::toString).collect(Collectors.joining("\n")));
    }
  }

  /** One short line, in our words and not in Java's. */
  public static void requireClear(String refusal) {
    assertThat(refusal.length()).as("the length of %.200s", refusal).isBetween(1, 3000);
    assertThat(refusal).doesNotContain("\n").doesNotContainPattern(JAVA_SHOWS);
  }

  private static <T> boolean readWithinLimits(T copy, Reader<T> reader) throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    try {
      reader.read(copy);
    } catch (BadInputException refusal) {
      requireClear(refusal.reason());
    }
    assertThat(threads.getCurrentThreadAllocatedBytes() - before)
        .as("bytes allocated")
        .isLessThan(MOST_ALLOCATED_BYTES);
    return true;
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "mutations");
    thread.setDaemon(true);
    return thread;
  }

  /** For a failed check, the start of its message. */
  private static String origin(Throwable fault) {
    return fault instanceof AssertionError
        ? Words.shorten(String.valueOf(fault.getMessage()).replaceAll("[\\d\\s]+", " "), 70)
        : Arrays.stream(fault.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith("dev.joulebook"))
            .limit(3)
            .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
            .toList()
            .toString();
  }

  private static String shown(Object input) {
    return input instanceof byte[] bytes ? new String(bytes, UTF_8) : input.toString();
  }

  /** The copy, from just before its first difference. */
  private static String change(Object good, Object copy) {
    String text = shown(copy);
    int at = Arrays.mismatch(shown(good).toCharArray(), text.toCharArray());
    return Words.shorten(text.substring(Math.max(0, at - 40)), 200).replaceAll("\\p{Cntrl}", "~");
  }

  private static String damage(String text, Random random) {
    List<MatchResult> tokens = TOKEN.matcher(text).results().toList();
    if (tokens.isEmpty()) {
      return text;
    }
    int at = random.nextInt(text.length());
    Matcher next = TOKEN.matcher(text);
    MatchResult token =
        random.nextBoolean() && next.find(at) ? next.toMatchResult() : oneOf(tokens, random);
    String before = text.substring(0, token.start());
    String after = text.substring(token.end());
    return switch (random.nextInt(12)) {
      case 0 -> text.substring(0, at);
      case 1 -> text.substring(0, at) + text.substring(random.nextInt(text.length()));
      case 2 -> text.substring(0, at) + (char) random.nextInt(256) + text.substring(at + 1);
      case 3 -> before + oneOf(tokens, random).group() + after;
      case 4 -> swapLines(text, random);
      default -> before + oneOf(ODD, random) + after;
    };
  }

  private static String swapLines(String text, Random random) {
    List<String> lines = new ArrayList<>(text.lines().toList());
    lines.add(random.nextBoolean() ? "" : oneOf(lines, random));
    Collections.swap(lines, random.nextInt(lines.size()), random.nextInt(lines.size()));
    return String.join("\n", lines);
  }

  /** Among the bytes that it puts in are the largest and the negative lengths of each encoding. */
  private static byte[] damage(byte[] bytes, Random random) {
    if (bytes.length == 0) {
      return bytes;
    }
    int at = random.nextInt(bytes.length);
    ByteArrayOutputStream copy = new ByteArrayOutputStream();
    copy.write(bytes, 0, at);
    int resume = at + 1;
    switch (random.nextInt(8)) {
      case 0 -> resume = bytes.length;
      case 1 -> resume = random.nextInt(bytes.length);
      case 2 -> copy.write(bytes[at] ^ 1 << random.nextInt(8));
      case 3 -> copy.write(random.nextInt(256));
      case 4 -> {
        byte[] run = new byte[20_000];
        Arrays.fill(run, (byte) random.nextInt(256));
        copy.writeBytes(run);
      }
      default -> {
        byte[] number = new byte[1 + random.nextInt(10)];
        Arrays.fill(number, (byte) -1);
        number[0] = (byte) oneOf(List.of(0x7f, 0xfe, 0xff), random).intValue();
        number[number.length - 1] =
            (byte) oneOf(List.of(0x01, 0x07, 0x0f, 0x7f, 0xff), random).intValue();
        copy.writeBytes(number);
        resume = Math.min(bytes.length, at + (random.nextBoolean() ? 1 : number.length));
      }
    }
    copy.write(bytes, resume, bytes.length - resume);
    return copy.toByteArray();
  }

  public static <T> T oneOf(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
