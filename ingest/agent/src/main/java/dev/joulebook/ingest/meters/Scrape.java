package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.holders.GpuLabels;
import dev.joulebook.model.Numbers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The samples of one reply in Prometheus's text format. */
final class Scrape {
  private static final Pattern LABEL =
      Pattern.compile("\\G\\s*,?\\s*(\\w+)\\s*=\\s*\"((?:[^\"\\\\]++|\\\\.)*+)\"");

  /** One series' value; label names are in lower case, because exporters have changed theirs. */
  record Sample(String metric, Map<String, String> labels, double value) {
    /** The first of these labels that has a value. */
    Optional<String> label(String... names) {
      return Arrays.stream(names)
          .map(labels::get)
          .filter(text -> text != null && !text.isBlank())
          .findFirst();
    }

    GpuLabels gpu() {
      return new GpuLabels(labels);
    }
  }

  private Scrape() {}

  /** Only the wanted metrics are parsed; a line that cannot be is passed over. */
  static List<Sample> parse(String reply, Predicate<String> wanted) {
    List<Sample> samples = new ArrayList<>();
    reply.lines().forEach(line -> sample(line.strip(), wanted).ifPresent(samples::add));
    return samples;
  }

  private static Optional<Sample> sample(String line, Predicate<String> wanted) {
    int end = 0;
    while (end < line.length() && "{ \t".indexOf(line.charAt(end)) < 0) {
      end++;
    }
    String metric = line.substring(0, end);
    if (!wanted.test(metric)) {
      return Optional.empty();
    }
    Map<String, String> labels = new TreeMap<>();
    if (line.startsWith("{", end)) {
      Matcher label = LABEL.matcher(line).region(++end, line.length());
      while (label.find()) {
        labels.put(
            label.group(1).toLowerCase(Locale.ROOT), label.group(2).replaceAll("\\\\(.)", "$1"));
        end = label.end();
      }
      end = line.indexOf('}', end) + 1;
    }
    // NaN and the infinities are no readings, but the meter is still there.
    double value =
        Numbers.decimal(line.substring(end).strip().split("\\s+")[0])
            .map(BigDecimal::doubleValue)
            .orElse(Double.NaN);
    return end == 0 ? Optional.empty() : Optional.of(new Sample(metric, labels, value));
  }
}
