package dev.joulebook.dashboards.report;

import dev.joulebook.model.Fields;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the addresses of servers out of a report, which is made to be forwarded. They come in by
 * many ways, such as a curve's name, an error or a setting, so the finished markup is searched.
 */
final class Addresses {
  /** An address ends before markup, an escaped quote, or the punctuation of a sentence. */
  private static final String REST =
      "(?:[^\\s<>\"'&\\\\,;()]*&amp;){0,20}(?:[^\\s<>\"'&\\\\,;()]*[\\w/\\]])?";

  private static final String PATH = "(?:(?=/)" + REST + ")?";
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final String PORT = "(?::\\d{1,5})?";

  /** In a chart's JSON, a line may begin right after an escaped line break. */
  private static final String START = "(?:(?<![\\p{Alnum}.\\\\])|(?<=\\\\n))";

  private static final String END = "(?![\\w-]|\\.\\d)";
  private static final String ANY =
      String.join(
          "|",
          "[a-zA-Z][a-zA-Z0-9+]{1,15}://" + REST,
          OCTET + "(?:\\." + OCTET + "){3}" + PORT + "(?!\\p{Alnum}|\\.\\d)" + PATH,
          "\\[[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*]" + PORT + PATH,
          "(?:localhost|[\\w.-]{1,250}\\.[a-zA-Z]{2,20}):\\d{2,5}" + END + PATH,
          "(?!run:)[a-zA-Z][\\w.-]{0,250}:\\d{4,5}" + END + PATH);
  private static final Pattern GENERAL = Pattern.compile(START + "(?:" + ANY + ")");
  private static final Pattern HOST =
      Pattern.compile("(?:\\w+://)?(?:[^/@]*@)?(\\[[^]]+]|[\\w.-]+)(:\\d+)?.*");

  private final Set<String> known = new HashSet<>();
  private final Set<String> versions = new HashSet<>();

  /** {@code runs} are rows of the view {@code runs}. */
  Addresses(List<Fields> runs) {
    for (Fields run : runs) {
      for (String endpoint : Objects.toString(run.text("endpoint"), "").split("\\s+", -1)) {
        Matcher parts = HOST.matcher(endpoint);
        if (parts.matches()) {
          // A bare name such as gpu-01 is also the host that was metered, and no address.
          if (parts.group(1).contains(".")) {
            known.add(parts.group(1));
          } else if (parts.group(2) != null) {
            known.add(parts.group(1) + parts.group(2));
          }
        }
      }
      // vLLM 0.10.1.1 and qwen3:2507 only look like addresses.
      for (String key : List.of("engine", "model")) {
        GENERAL
            .matcher(Objects.toString(run.text(key), ""))
            .results()
            .map(MatchResult::group)
            .filter(
                found -> found.matches(key.equals("engine") ? "[\\d.]+" : "[a-zA-Z][\\w.-]*:\\d+"))
            .forEach(versions::add);
      }
    }
    versions.removeAll(known);
  }

  /** Each address becomes "address 1", "address 2" and so on, so that they stay apart. */
  String hide(String markup) {
    List<String> kinds = new ArrayList<>(List.of(ANY));
    known.stream()
        .sorted(Comparator.comparingInt(String::length).reversed())
        .forEach(host -> kinds.add(Pattern.quote(host) + PORT + END + PATH));
    Map<String, Integer> numbers = new HashMap<>();
    return Pattern.compile(START + "(?:" + String.join("|", kinds) + ")")
        .matcher(markup)
        .replaceAll(
            found -> {
              String address = found.group();
              if (versions.contains(address) || address.matches("0\\.(?!0\\.0\\.0)[\\d.]+")) {
                return Matcher.quoteReplacement(address);
              }
              numbers.putIfAbsent(address, numbers.size() + 1);
              return "address " + numbers.get(address);
            });
  }
}
