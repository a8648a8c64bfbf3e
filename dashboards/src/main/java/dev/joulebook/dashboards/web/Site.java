package dev.joulebook.dashboards.web;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.csv.CsvTable;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.session.PageSession;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** The web pages, as handlers for an HTTP server that decides who may call them. */
public final class Site implements AutoCloseable {
  static final String DOWNLOAD = "download";
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  @FunctionalInterface
  private interface Maker {
    Screen make(PageSession session, Address here);
  }

  @FunctionalInterface
  private interface NamedMaker {
    Screen make(PageSession session, Address here, String name);
  }

  private final ScreenCache screens;
  private final boolean hasSignIn;
  private final InstantSource clock;
  private volatile Supplier<Optional<String>> problem = Optional::empty;

  public Site(ReadOnlyDatabase database, boolean hasSignIn, InstantSource clock) {
    this.hasSignIn = hasSignIn;
    this.clock = clock;
    screens = new ScreenCache(database, clock);
  }

  /** Every page then says why the pipeline is not taking data in, for as long as it is not. */
  public void warnOf(Supplier<Optional<String>> pipelineProblem) {
    problem = pipelineProblem;
  }

  /** By their paths. They hold no data, so anyone may have them. */
  public Map<String, Handler> assets() {
    return Assets.routes();
  }

  /** By their paths. */
  public Map<String, Handler> pages() {
    Map<String, Handler> pages = new LinkedHashMap<>();
    pages.put("/", page((session, here) -> HomePage.of(session)));
    listAndEach(pages, "/runs", RunsPage::of, RunPage::of);
    pages.put("/curves", page(CurvesPage::of));
    pages.put("/compare", page(ComparePage::of));
    pages.put("/history", page(HistoryPage::of));
    listAndEach(pages, "/services", ServicesPage::ofAll, ServicesPage::of);
    pages.put("/fleet", this::fleet);
    pages.put("/sql", this::sql);
    pages.put("/definitions", page((session, here) -> DefinitionsPage.all()));
    return pages;
  }

  /** Answers with a page that gives the reason; for 401, with the form to sign in. */
  public void refuse(Context request, int status, String reason) {
    if (status == 401) {
      boolean tried = request.path().equals("/sign-in");
      Address next =
          tried ? Address.of(requireNonNullElse(request.formParam("next"), "/")) : address(request);
      // A part of a page cannot show the form.
      request.header("HX-Refresh", "true");
      send(request, status, new Layout(next, false).signIn(tried ? reason : null));
      return;
    }
    Page page =
        new Page(
            "Error",
            status == 404
                ? "Not found"
                : status < 500 ? "That cannot be shown" : "Something went wrong");
    page.warn(
        status < 500 ? "Why:" : "The server failed:",
        reason.matches("(?s).*[.?]") ? reason : reason + ".");
    Address here = address(request);
    String list = here.path().replaceFirst("^(/[a-z]+).*", "$1");
    Screen screen =
        new Screen(page)
            .offering("Start again", Address.of(pages().containsKey(list) ? list : "/"));
    screen.status = status;
    request.header("HX-Retarget", "#results").header("HX-Reselect", "#results");
    send(request, status, new Layout(here, hasSignIn).render(screen, clock.instant(), false, null));
  }

  @Override
  public void close() {
    screens.close();
  }

  /** A name that a path cannot carry comes as a parameter of the list's address. */
  private void listAndEach(Map<String, Handler> pages, String path, Maker list, NamedMaker each) {
    pages.put(
        path,
        page(
            (session, here) -> {
              String name = here.get("name");
              return name == null ? list.make(session, here) : each.make(session, here, name);
            }));
    pages.put(
        path + "/{name}",
        request -> {
          String name = request.pathParam("name");
          page((session, here) -> each.make(session, here, name)).handle(request);
        });
  }

  private Handler page(Maker maker) {
    return guarded(
        request -> {
          Address here = address(request);
          String download = request.queryParam(DOWNLOAD);
          if (download != null && !download.equals("report")) {
            throw new BadInputException("this page has no download " + Words.quote(download));
          }
          // A reload asks for what is so now, and so does the page's own script.
          boolean current =
              download != null
                  || request.header("HX-Request") != null
                  || request.header("Cache-Control") != null;
          ScreenCache.Found found =
              screens.find(here, current, session -> maker.make(session, here));
          Page report = found.made().screen().report;
          if (download == null) {
            show(request, found.made().screen(), found.made().at(), found.outdated());
          } else {
            attach(request, "text/html", report.kind() + ".html")
                .result(report.render(found.made().at()));
          }
        });
  }

  private void fleet(Context request) throws Exception {
    String download = request.queryParam(DOWNLOAD);
    if ("csv".equals(download) || "focus".equals(download)) {
      boolean focus = download.equals("focus");
      csv(
              focus ? "focus" : "fleet",
              (session, table) -> FleetPage.write(session, address(request), focus, table))
          .handle(request);
    } else {
      page(FleetPage::of).handle(request);
    }
  }

  private void sql(Context request) throws Exception {
    Address here = address(request);
    Handler handler =
        request.queryParam(DOWNLOAD) != null
            ? csv("query", (session, table) -> SqlPage.write(session, here, table))
            : guarded(
                same ->
                    show(
                        same,
                        screens.once(session -> SqlPage.of(session, here)),
                        clock.instant(),
                        false));
    handler.handle(request);
  }

  /**
   * Written whole before any of it is sent, so that a failure never leaves a file that looks
   * complete.
   */
  private Handler csv(String name, BiConsumer<PageSession, RowSink> writer) {
    return guarded(
        request -> {
          Path file = Files.createTempFile("joulebook-", ".csv");
          try {
            try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
              screens.once(
                  session -> {
                    writer.accept(session, CsvTable.to(out));
                    return file;
                  });
              if (out.checkError()) {
                throw new IOException("cannot write " + file + "; free some space there");
              }
            }
            Files.copy(file, attach(request, "text/csv", name + ".csv").outputStream());
          } finally {
            Files.delete(file);
          }
        });
  }

  private Handler guarded(Handler handler) {
    return request -> {
      try {
        handler.handle(request);
      } catch (NotFoundException missing) {
        refuse(request, 404, String.valueOf(missing.getMessage()));
      } catch (RejectedExecutionException busy) {
        refuse(
            request.header("Retry-After", "1"),
            429,
            "too many pages are being made; try again in a moment");
      }
    };
  }

  private void show(Context request, Screen screen, Instant made, boolean outdated) {
    Address here = address(request);
    request.header("HX-Replace-Url", here.toString());
    send(
        request,
        screen.status,
        new Layout(here, hasSignIn).render(screen, made, outdated, problem.get().orElse(null)));
  }

  private static void send(Context request, int status, String html) {
    secured(request).status(status).contentType("text/html; charset=utf-8").result(html);
  }

  private static Context attach(Context request, String type, String name) {
    return secured(request)
        .contentType(type + "; charset=utf-8")
        .header(
            "Content-Disposition",
            "attachment; filename=joulebook-" + name.toLowerCase(Locale.ROOT).replace(' ', '-'));
  }

  private static Context secured(Context request) {
    return request
        .header("Content-Security-Policy", POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Referrer-Policy", "same-origin")
        .header("Cache-Control", "private, no-cache");
  }

  private static Address address(Context request) {
    // With two slashes first, a browser would take it for another host's.
    Address here = Address.of(request.path().replaceFirst("^[/\\\\]+", "/"));
    for (Map.Entry<String, List<String>> parameter : request.queryParamMap().entrySet()) {
      here = here.withAll(parameter.getKey(), parameter.getValue());
    }
    return here.without(DOWNLOAD);
  }
}
