package dev.joulebook.dashboards.web;

import static j2html.TagCreator.a;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.model.Words;
import j2html.tags.DomContent;

/** Words that lead somewhere. */
record Link(String words, Address address) {
  DomContent render() {
    return a(Words.safe(words)).withHref(address.toString());
  }

  DomContent asButton() {
    return a(Words.safe(words)).withHref(address.toString()).withClass("button");
  }
}
