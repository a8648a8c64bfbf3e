package dev.joulebook.dashboards.web;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.input;
import static j2html.TagCreator.label;
import static j2html.TagCreator.option;
import static j2html.TagCreator.select;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.model.Words;
import j2html.tags.DomContent;
import j2html.tags.specialized.InputTag;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The inputs of a page's form. Each is a parameter of its address. */
final class Controls {
  private Controls() {}

  static DomContent field(String words, DomContent input) {
    return label(span(Words.safe(words)), input);
  }

  static DomContent search(Address here, String hint) {
    return label(span("Search"), typed("search", "q", here.get("q")).withPlaceholder(hint))
        .withClass("wide");
  }

  static InputTag typed(String type, String name, @Nullable Object value) {
    return input().withType(type).withName(name).withValue(Objects.toString(value, ""));
  }

  /** {@code type} is "date" or "month". A year that is still being typed is not sent. */
  static DomContent calendar(String words, String type, String name, @Nullable Object value) {
    return field(
        words,
        typed(type, name, value).attr("min", type.equals("month") ? "2000-01" : "2000-01-01"));
  }

  static InputTag number(String name, @Nullable Double value) {
    return typed(
            "number",
            name,
            value == null ? null : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString())
        .attr("step", "any")
        .attr("min", 0);
  }

  /** Nothing, if there is nothing to choose between. */
  static DomContent choice(
      String words, Address here, String name, String none, Collection<String> values) {
    Set<String> offered = new LinkedHashSet<>(values);
    offered.addAll(here.all(name));
    return offered.size() < 2 && here.get(name) == null
        ? text("")
        : field(
            words,
            select(option(none).withValue(""))
                .with(
                    offered.stream()
                        .map(
                            value ->
                                option(Words.safe(Words.shorten(value, 60)))
                                    .withValue(value)
                                    .withCondSelected(value.equals(here.get(name)))))
                .withName(name));
  }

  /** A number that may be typed, or moved through some usual values. */
  static DomContent slider(
      String words, String name, @Nullable Double value, String none, List<Double> steps) {
    return div(
            field(words, number(name, value).withPlaceholder(none)),
            input()
                .withType("range")
                .attr("aria-label", Words.safe(words))
                .attr("max", steps.size() - 1)
                .withData("steps", steps.stream().map(String::valueOf).collect(joining(" "))))
        .withClass("slider");
  }

  /** Round values that are about a fifth apart, from one power of ten to another. */
  static List<Double> steps(int fromPower, int toPower) {
    return IntStream.rangeClosed(fromPower, toPower)
        .boxed()
        .flatMap(
            power ->
                (power == toPower
                        ? Stream.of(10)
                        : Stream.of(10, 12, 15, 20, 25, 30, 35, 40, 50, 60, 70, 80))
                    .map(digits -> BigDecimal.valueOf(digits, 1 - power).doubleValue()))
        .toList();
  }

  /** Keeps a parameter that no control shows. */
  static DomContent hidden(String name, Collection<String> values) {
    return each(values, value -> typed("hidden", name, value));
  }

  static DomContent kept(Address here, String... names) {
    return each(List.of(names), name -> hidden(name, here.all(name)));
  }
}
