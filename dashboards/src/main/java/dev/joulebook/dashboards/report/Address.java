package dev.joulebook.dashboards.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.billing.Period;
import java.net.URLEncoder;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where the web pages show something. It holds all of a page's state. */
public record Address(String path, Map<String, List<String>> parameters, String anchor) {
  /** Any other name would be changed by a browser or a proxy on its way. */
  private static final Pattern PATH_SEGMENT = Pattern.compile("\\w[\\w.@=-]*");

  public static Address of(String path) {
    return new Address(path, Map.of(), "");
  }

  public static Address run(String name) {
    return named("/runs", name);
  }

  public static Address service(String name) {
    return named("/services", name);
  }

  public static Address curve(String name) {
    return of("/curves").with("curve", name);
  }

  public static Address history(String curve) {
    return of("/history").with("curve", curve);
  }

  /** {@code boundary} is null for the usual one. */
  public static Address fleet(Period period, @Nullable Boundary boundary) {
    Address fleet = of("/fleet");
    return (period.month() != null
            ? fleet.with("month", period.month())
            : fleet.with("from", period.from()).with("to", period.to()))
        .with("tz", period.zone().normalized().equals(ZoneOffset.UTC) ? null : period.zone())
        .with("boundary", boundary == null ? null : boundary.label());
  }

  public static Address sql(String query) {
    return of("/sql").with("q", query.strip());
  }

  private static Address named(String list, String name) {
    return PATH_SEGMENT.matcher(name).matches()
        ? of(list + "/" + name)
        : of(list).with("name", name);
  }

  /** Null or empty text takes the parameter away. */
  public Address with(String name, @Nullable Object value) {
    return withAll(name, value == null ? List.of() : List.of(value.toString()));
  }

  public Address withAll(String name, Collection<String> values) {
    Map<String, List<String>> changed = new LinkedHashMap<>(parameters);
    changed.put(name, values.stream().filter(value -> !value.isEmpty()).distinct().toList());
    changed.values().removeIf(List::isEmpty);
    return new Address(path, changed, anchor);
  }

  public Address without(String... names) {
    Map<String, List<String>> changed = new LinkedHashMap<>(parameters);
    Arrays.stream(names).forEach(changed::remove);
    return new Address(path, changed, anchor);
  }

  /** Of a section, whose anchor is its heading in small letters. */
  public Address at(String section) {
    return new Address(path, parameters, section);
  }

  public @Nullable String get(String name) {
    return all(name).isEmpty() ? null : all(name).get(0);
  }

  public List<String> all(String name) {
    return parameters.getOrDefault(name, List.of());
  }

  @Override
  public String toString() {
    String query =
        parameters.entrySet().stream()
            .flatMap(
                each ->
                    each.getValue().stream()
                        .map(value -> encoded(each.getKey()) + "=" + encoded(value)))
            .collect(joining("&"));
    return path + (query.isEmpty() ? "" : "?" + query) + (anchor.isEmpty() ? "" : "#" + anchor);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
