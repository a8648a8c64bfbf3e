package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.Page;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;

/** A report, and what the web puts around it. It is complete before anyone else sees it. */
final class Screen {
  final Page report;
  final List<Link> trail = new ArrayList<>();
  final List<Link> actions = new ArrayList<>();
  final List<DomContent> controls = new ArrayList<>();
  int status = 200;

  /** The id of the element that a change of the controls replaces. */
  String target = "results";

  /** Whether the controls wait for their button. */
  boolean onSubmit;

  /** Whether it asks for itself again every few seconds. */
  boolean watched;

  Screen(Page report) {
    this.report = report;
  }

  /** The pages above it, from the widest. */
  Screen under(String words, Address address) {
    trail.add(new Link(words, address));
    return this;
  }

  Screen offering(String words, Address address) {
    actions.add(new Link(words, address));
    return this;
  }

  /** Offers the report as one file. */
  Screen forwardable(Address here) {
    return offering("Download the report", here.with(Site.DOWNLOAD, "report"));
  }

  Screen with(DomContent control) {
    controls.add(control);
    return this;
  }
}
