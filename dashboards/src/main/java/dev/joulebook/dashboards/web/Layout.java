package dev.joulebook.dashboards.web;

import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.time;
import static j2html.TagCreator.a;
import static j2html.TagCreator.body;
import static j2html.TagCreator.button;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.header;
import static j2html.TagCreator.html;
import static j2html.TagCreator.input;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;
import static j2html.TagCreator.title;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.Medium;
import dev.joulebook.model.Words;
import j2html.tags.DomContent;
import j2html.tags.specialized.FormTag;
import j2html.tags.specialized.PTag;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The document around a screen. */
record Layout(Address here, boolean signedIn) {
  private static final List<Link> MENU =
      Stream.of("Runs", "Curves", "Compare", "History", "Services", "Fleet", "SQL")
          .map(name -> new Link(name, Address.of("/" + name.toLowerCase(Locale.ROOT))))
          .toList();

  /** Nothing that the content security policy forbids; and an error is a page like any other. */
  private static final String HTMX =
      """
      {"allowEval":false,"allowScriptTags":false,"includeIndicatorStyles":false,"attributesToSettle":[],\
      "historyCacheSize":0,"refreshOnHistoryMiss":true,"responseHandling":[{"code":"...","swap":true}]}""";

  /**
   * @param outdated whether a newer screen is being made
   * @param problem why the pipeline is not taking data in, if it is not
   */
  String render(Screen screen, Instant made, boolean outdated, @Nullable String problem) {
    DomContent results =
        div()
            .withId("results")
            .condWith(
                problem != null,
                p(strong("New data is held up."), text(" " + Words.safe(String.valueOf(problem))))
                    .withClass("notice"))
            .condWith(
                outdated,
                reloading("load")
                    .withClass("updating")
                    .withText("As it stood on " + time(made) + ". Updating…"))
            .condWith(screen.watched && !outdated, reloading("every 2s"))
            .with(screen.report.content(Medium.WEB));
    FormTag state =
        form()
            .withId("state")
            .withAction(here.path())
            .attr("autocomplete", "off")
            .attr("hx-get", here.path())
            .attr("hx-trigger", screen.onSubmit ? "submit" : "submit, change, typed delay:250ms")
            .attr("hx-target", "#" + screen.target)
            .attr("hx-select", "#" + screen.target)
            .attr("hx-select-oob", "#heading")
            .attr("hx-swap", "outerHTML")
            .attr("hx-sync", "this:replace")
            .condWith(
                !screen.controls.isEmpty(),
                div()
                    .withClass("controls")
                    .with(screen.controls)
                    .condWith(!screen.onSubmit, button("Apply").withClass("apply")))
            .with(results);
    return framed(
        screen.report.subject(),
        each(heading(screen), state),
        screen.status >= 400 ? text("") : footer(
            text("As of " + time(made) + ". Data that arrives later can revise these figures. "),
            a("Definitions").withHref("/definitions")));
  }

  /** {@code refusal} says what was wrong with the last token. */
  String signIn(@Nullable String refusal) {
    return framed(
        "Sign in",
        form(
                h1("Sign in"),
                p("This server lets in those who have a token. Its operator makes one with ")
                    .with(code("joulebook token"), text(".")),
                refusal == null
                    ? text("")
                    : p(Words.safe(sentence(refusal)) + ".")
                        .withClass("notice")
                        .attr("role", "alert"),
                Controls.field(
                    "Token",
                    input()
                        .withType("password")
                        .withName("token")
                        .isRequired()
                        .isAutofocus()
                        .attr("autocomplete", "current-password")),
                Controls.hidden("next", List.of(here.toString())),
                button("Sign in").withClass("primary"))
            .withAction("/sign-in")
            .withMethod("post")
            .withClass("sign-in"),
        text(""));
  }

  private String framed(String subject, DomContent content, DomContent foot) {
    return document(
        html(
                head(
                    meta().withCharset("utf-8"),
                    meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                    meta().withName("htmx-config").withContent(HTMX),
                    title(subject + " · Joulebook"),
                    Assets.tags()),
                body(
                        a("Skip to the content").withHref("#content").withClass("skip"),
                        menu(),
                        p().withId("trouble").withClass("notice").attr("role", "alert").isHidden(),
                        main(content).withId("content").attr("tabindex", -1),
                        foot)
                    .withClass("site"))
            .withLang("en"));
  }

  private DomContent menu() {
    return header(
            a("Joulebook").withHref("/").withClass("brand"),
            nav(each(
                    MENU,
                    item ->
                        a(item.words())
                            .withHref(item.address().toString())
                            .condAttr(
                                here.path().startsWith(item.address().path()),
                                "aria-current",
                                "page")))
                .attr("aria-label", "Pages"))
        .condWith(signedIn, form(button("Sign out")).withAction("/sign-out").withMethod("post"));
  }

  private static DomContent heading(Screen screen) {
    return div(
            div()
                .condWith(
                    !screen.trail.isEmpty(),
                    nav(each(screen.trail, Link::render))
                        .withClass("trail")
                        .attr("aria-label", "Above this page"))
                .with(h1(screen.report.subject())),
            div(each(screen.actions, Link::asButton)).withClass("actions"))
        .withId("heading");
  }

  /** An element that replaces the results with those of now. */
  private PTag reloading(String trigger) {
    return p().attr("hx-get", here.toString())
        .attr("hx-trigger", trigger)
        .attr("hx-target", "#results")
        .attr("hx-select", "#results")
        .attr("hx-sync", "#state:abort");
  }
}
