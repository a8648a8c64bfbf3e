package dev.joulebook.dashboards.report;

import static j2html.TagCreator.a;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import org.jspecify.annotations.Nullable;

/** Where a report is read. A file travels alone, so it links to nothing. */
public enum Medium {
  FILE,
  WEB;

  DomContent link(String words, @Nullable Address address) {
    return this == FILE || address == null ? text(words) : a(words).withHref(address.toString());
  }

  /** A figure's name, which leads to its definition. */
  DomContent defined(String name) {
    return Definition.of(name)
        .filter(unused -> this == WEB)
        .<DomContent>map(
            definition -> a(name).withHref(definition.address().toString()).withClass("defined"))
        .orElseGet(() -> text(name));
  }
}
