package dev.joulebook.ingest.importing.audit;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Json;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settings that a tool saved and that have no contract key of their own, as {@code name=value}.
 * Runs that differ in a setting which was dropped would be averaged as repetitions, so importers
 * name what to leave out, and keep the rest. Credentials are always left out, and free text, which
 * may be a prompt, is kept only as a hash.
 */
public final class ToolSettings {
  private static final int LONGEST_TEXT = 1000;
  private static final int LONGEST_BRIEF = 120;
  private static final int MOST_TYPED_DIGITS = 6;
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)(.*[_-])?(keys?|token|auth|headers?)|.*(apikey|(access|auth)token|password|secret|authorization|credential).*");
  private static final Pattern PLAIN = Pattern.compile("\\S{1,120}|[^\\n]{1,40}");
  private static final Pattern PROSE =
      Pattern.compile("(?i)(.*[._-])?(prompt|messages?|content|text|system|template)(\\..*)?");

  private final Map<String, String> values = new LinkedHashMap<>();

  /** Adds these fields, in this order. */
  public ToolSettings add(Tree source, String... names) {
    Stream.of(names).forEach(name -> put(name, source.values().get(name)));
    return this;
  }

  /** Adds a value, with all that is nested in it. */
  public ToolSettings put(String name, @Nullable Object value) {
    if (CREDENTIAL.matcher(name.substring(name.lastIndexOf('.') + 1)).matches()) {
      return this;
    }
    Optional<Map<String, @Nullable Object>> object = Tree.mapping(value);
    Optional<List<?>> list = Json.elements(value);
    if (object.isPresent()) {
      new TreeMap<>(object.get()).forEach((key, inner) -> put(name + "." + key, inner));
    } else if (list.isPresent()) {
      for (int i = 0; i < list.get().size(); i++) {
        put(name + "." + i, list.get().get(i));
      }
    } else if (!String.valueOf(value).strip().matches("(?i)|null|n/a")) {
      values.put(name, spell(name, String.valueOf(value).strip()));
    }
    return this;
  }

  /** Adds every field whose name does not match, in the order of their names. */
  public ToolSettings addAllBut(Tree source, Pattern leftOut) {
    return addEach(source, name -> !leftOut.matcher(name).matches());
  }

  /**
   * The same for an object that mixes settings with results. A number with more digits than anyone
   * types is taken for a result, whatever its name.
   */
  public ToolSettings addAllButResults(Tree source, Pattern leftOut) {
    return addEach(
        source,
        name ->
            !leftOut.matcher(name).matches()
                && Numbers.decimal(String.valueOf(source.values().get(name)))
                    .map(BigDecimal::stripTrailingZeros)
                    .filter(number -> number.scale() > 0 && number.precision() > MOST_TYPED_DIGITS)
                    .isEmpty());
  }

  /** Takes back the settings whose {@code name=value} matches, such as a tool's defaults. */
  public ToolSettings without(Pattern settings) {
    values.entrySet().removeIf(each -> settings.matcher(each.toString()).matches());
    return this;
  }

  /** For {@code tags}; null if there is no setting. */
  public @Nullable List<String> list() {
    String text = text();
    return text == null ? null : join().equals(text) ? pairs() : List.of(text);
  }

  /** Null if there is no setting. A text that had to be cut ends in a hash of the whole. */
  public @Nullable String text() {
    return values.isEmpty() ? null : shorten(join());
  }

  /** The same, short enough for {@code workload}, which enters a curve's name. */
  public @Nullable String brief() {
    return values.isEmpty() ? null : shorten(join(), LONGEST_BRIEF);
  }

  /** For settings that are too many to read; null if there is none. */
  public @Nullable String digest() {
    return values.isEmpty() ? null : hash(join());
  }

  /** Cuts a text so that two which differ still do. */
  public static String shorten(String text) {
    return shorten(text, LONGEST_TEXT);
  }

  private static String shorten(String text, int limit) {
    return text.length() <= limit ? text : Words.shorten(text, limit) + hash(text);
  }

  /** The parts that are known, with spaces between; null if none is. */
  public static @Nullable String joined(@Nullable String... parts) {
    String text = Stream.of(parts).filter(part -> part != null).collect(joining(" "));
    return text.isEmpty() ? null : text;
  }

  /** Servers' addresses without their logins and queries; null if there is none. */
  public static @Nullable String addresses(@Nullable Object urls) {
    return urls == null
        ? null
        : joined(
            Json.elements(urls).orElse(Collections.singletonList(urls)).stream()
                .map(url -> Words.shorten(withoutLogin(String.valueOf(url)), 200))
                .sorted()
                .toArray(String[]::new));
  }

  private ToolSettings addEach(Tree source, Predicate<String> wanted) {
    return add(
        source, source.values().keySet().stream().filter(wanted).sorted().toArray(String[]::new));
  }

  private List<String> pairs() {
    List<String> pairs = new ArrayList<>();
    values.forEach((name, value) -> pairs.add(name + "=" + value));
    return pairs;
  }

  private String join() {
    return String.join(" ", pairs());
  }

  private static String spell(String name, String value) {
    // 8 and 8.0 are one setting, but versions 0.1 and 0.10 are two.
    if (Numbers.decimal(value).isPresent() || value.matches("true|false")) {
      return value.replaceFirst("^(\\d+)\\.0$", "$1");
    }
    String text = value.contains("://") ? withoutLogin(value) : value;
    return PLAIN.matcher(text).matches() && !PROSE.matcher(name).matches() ? text : hash(text);
  }

  private static String withoutLogin(String url) {
    return url.replaceFirst("^(\\w+://)?[^/]*@", "$1").replaceFirst("[?#].*", "");
  }

  private static String hash(String text) {
    return "#" + new Fingerprint().add(text).hex().substring(0, 10);
  }
}
