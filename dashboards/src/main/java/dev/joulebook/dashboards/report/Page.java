package dev.joulebook.dashboards.report;

import static j2html.TagCreator.body;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.document;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.html;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.p;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.script;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.style;
import static j2html.TagCreator.text;
import static j2html.TagCreator.title;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Words;
import j2html.tags.DomContent;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A report: the answer first, then what it rests on. Whatever it is given stays text. */
public final class Page {
  public static final String ECHARTS =
      "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

  private final String kind;
  private final String subject;
  private final List<DomContent> opening = new ArrayList<>();
  private final List<DomContent> notices = new ArrayList<>();
  private final List<Function<Medium, DomContent>> figures = new ArrayList<>();
  private final List<Section> sections = new ArrayList<>();

  private UnaryOperator<String> censor = UnaryOperator.identity();

  public Page(String kind, String subject) {
    this.kind = kind;
    this.subject = subject;
  }

  /** The first is the answer, in large type; the others explain it. */
  public void say(String sentence) {
    opening.add(p(Words.safe(sentence)).withClass(opening.isEmpty() ? "answer" : "context"));
  }

  /** What the reader must know before trusting the answer. */
  public void warn(String lead, String rest) {
    notices.add(p(strong(lead), text(" " + Words.safe(rest))).withClass("notice"));
  }

  void warnOfSimulation() {
    warn(
        "Simulated data.",
        "These figures come from a model, not from hardware. Base no decision on them.");
  }

  public void figure(String label, String value, String detail) {
    figures.add(
        medium ->
            div(
                dt(medium.defined(Words.safe(label))),
                dd(Words.safe(value)).withClass("value"),
                dd(Words.safe(detail)).withClass("detail")));
  }

  /** One that goes before all others. */
  public Section firstSection(String heading) {
    sections.add(0, new Section(heading));
    return sections.get(0);
  }

  /** None of them will be in the file. */
  void hide(Addresses addresses) {
    censor = addresses::hide;
  }

  /** A section that stays empty is left out. */
  public Section section(String heading) {
    Section section = new Section(heading);
    sections.add(section);
    return section;
  }

  public String kind() {
    return kind;
  }

  public String subject() {
    return Words.safe(subject);
  }

  /** All that stands under the subject. */
  public DomContent content(Medium medium) {
    return div()
        .with(opening)
        .with(notices)
        .condWith(
            !figures.isEmpty(),
            dl().withClass("figures").with(figures.stream().map(figure -> figure.apply(medium))))
        .with(sections.stream().flatMap(section -> section.render(medium).stream()));
  }

  /** The whole file. Its policy lets it run its own two scripts, and fetch nothing. */
  public String render(Instant written) {
    boolean drawn = sections.stream().anyMatch(Section::hasCharts);
    List<String> scripts = drawn ? List.of(resource(ECHARTS), resource("report.js")) : List.of();
    String policy =
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src "
            + (drawn ? scripts.stream().map(Page::digest).collect(joining(" ")) : "'none'");
    return document(
        html(
                head(
                    meta().withCharset("utf-8"),
                    meta().attr("http-equiv", "Content-Security-Policy").withContent(policy),
                    meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                    title(censor.apply(Words.safe(kind + ": " + subject))),
                    style(rawHtml(resource("report.css")))),
                body(
                    div(span(strong("Joulebook"), text(kind)), span(Amounts.time(written)))
                        .withClass("masthead"),
                    rawHtml(
                        censor.apply(main(h1(Words.safe(subject)), content(Medium.FILE)).render())),
                    footer(
                        "Written by Joulebook from its warehouse as it stood on %s. Data that arrives later can revise these figures."
                            .formatted(Amounts.time(written))),
                    each(scripts, source -> script(rawHtml(source)))))
            .withLang("en"));
  }

  private static String digest(String script) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8));
      return "'sha256-" + Base64.getEncoder().encodeToString(hash) + "'";
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** With the line ends that a browser will see, or the digest would not match. */
  private static String resource(String name) {
    try (InputStream file = requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return new String(file.readAllBytes(), UTF_8).replaceAll("\r\n?", "\n");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
