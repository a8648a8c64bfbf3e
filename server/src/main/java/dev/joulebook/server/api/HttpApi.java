package dev.joulebook.server.api;

import static io.javalin.http.HandlerType.GET;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.server.calls.CallIntake;
import dev.joulebook.server.cluster.Ports;
import dev.joulebook.server.runtime.Resources;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import dev.joulebook.warehouse.storage.Catalog;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** The HTTP server. It answers queries from the start, and writes once it has a pipeline. */
public final class HttpApi implements Closeable {
  static final String PREFIX = "/api/v1";

  private static final Logger LOG = System.getLogger(HttpApi.class.getName());

  private final Resources resources = new Resources();
  private final ApiSettings settings;
  private final ServerClock clock;
  private final WebPages web;
  private final boolean readOnly;
  private final String instance = UUID.randomUUID().toString();
  private final List<Route> routes = new ArrayList<>();
  private final CallIntake calls;
  private final Javalin javalin;
  private volatile @Nullable RunningPipeline pipeline;

  /** Listens when it returns. */
  public HttpApi(
      ApiSettings settings,
      ReadOnlyDatabase database,
      WebPages web,
      boolean readOnly,
      ServerClock clock)
      throws IOException {
    this.settings = settings;
    this.web = web;
    this.readOnly = readOnly;
    this.clock = clock;
    routes.add(Route.json(GET, "/status", Role.READ, this::status));
    routes.add(new Route(GET, "/openapi.yaml", Role.READ, HttpApi::description));
    routes.addAll(new SqlRoute(database).routes());
    routes.addAll(resources.add(new SnapshotRoutes(database, clock)).routes());
    routes.addAll(new EventRoutes(this::pipeline, clock).routes());
    calls = new CallIntake(settings.calls());
    routes.addAll(new CallRoutes(this::pipeline, calls).routes());
    routes.addAll(resources.add(new OperationRoutes(this::pipeline, clock)).routes());
    int port = port(settings);
    javalin = Javalin.create(config -> configure(config, port)).start();
    resources.add((AutoCloseable) javalin::stop);
  }

  /** Where a program on this machine reaches it. */
  public String url() {
    String host =
        settings.address().isAnyLocalAddress() ? "localhost" : settings.address().getHostAddress();
    return "%s://%s:%d"
        .formatted(
            settings.tls() == null ? "http" : "https",
            host.contains(":") ? "[" + host + "]" : host,
            javalin.port());
  }

  /** Tells this start of serve from any other that may listen at the same address. */
  public String instance() {
    return instance;
  }

  /** Why the pipeline is not taking data in, if there is one and it is not. */
  public Optional<String> problem() {
    return Optional.ofNullable(pipeline).map(RunningPipeline::problem);
  }

  public CallIntake calls() {
    return calls;
  }

  /** From now on writes go to this pipeline, until the result is closed. */
  public AutoCloseable attach(RunningPipeline running) {
    pipeline = running;
    return () -> pipeline = null;
  }

  @Override
  public void close() {
    resources.close();
  }

  List<Route> routes() {
    return routes;
  }

  private RunningPipeline pipeline() {
    RunningPipeline running = pipeline;
    if (running == null) {
      throw readOnly
          ? new ApiException(
              403, "this serve is --read-only; write through one that runs the pipeline")
          : new ApiException(503, "serve is starting or stopping");
    }
    return running;
  }

  private Map<String, @Nullable Object> status(Context request) {
    RunningPipeline running = pipeline;
    Map<String, @Nullable Object> status = new LinkedHashMap<>();
    status.put("instance", instance);
    status.put("format", Catalog.FORMAT);
    status.put("time", clock.now());
    status.put("role", Caller.of(request).role());
    status.put("read_only", readOnly);
    status.put("problem", running != null ? running.problem() : readOnly ? null : "starting");
    long pruned = running == null ? 0 : running.prunedBefore();
    status.put("pruned_before", pruned == 0 ? null : Times.instant(pruned));
    return status;
  }

  private static void description(Context request) {
    request
        .contentType("application/yaml")
        .result(requireNonNull(HttpApi.class.getResourceAsStream("openapi.yaml")));
  }

  private void configure(JavalinConfig config, int port) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    config.jetty.threadPool = threads();
    config.jetty.addConnector((server, http) -> connector(server, http, port));
    SignIn signIn = settings.tokens() == null ? null : new SignIn(settings.tokens(), clock);
    config.routes.beforeMatched(new AccessControl(settings, signIn, clock));
    if (signIn != null) {
      config.routes.post(SignIn.IN, signIn::enter);
      config.routes.post(SignIn.OUT, signIn::leave);
    }
    web.assets().forEach((path, asset) -> config.routes.get(path, asset));
    web.pages().forEach((path, page) -> config.routes.get(path, page, Role.READ));
    routes.forEach(
        route ->
            config.routes.addHttpHandler(
                route.method(), route.fullPath(), route.handler(), route.role()));
    config.routes.exception(Exception.class, this::refuse);
    config.routes.exception(
        HttpResponseException.class,
        (unmatched, request) ->
            refuse(
                new ApiException(
                    unmatched.getStatus(),
                    isOfBrowser(request)
                        ? "there is no page at this address"
                        : "there is no such route or method; GET "
                            + PREFIX
                            + "/openapi.yaml lists them"),
                request));
  }

  private ServerConnector connector(
      org.eclipse.jetty.server.Server server, HttpConfiguration http, int port) {
    // A page's address holds its whole query, and the reply repeats that address.
    http.setRequestHeaderSize(64 << 10);
    http.setMaxResponseHeaderSize(128 << 10);
    ServerConnector connector;
    if (settings.tls() == null) {
      connector = new ServerConnector(server, new HttpConnectionFactory(http));
    } else {
      SslContextFactory.Server tls = new SslContextFactory.Server();
      tls.setSslContext(settings.tls());
      // Checking the name is the client's part, and a proxy may use another.
      http.addCustomizer(new SecureRequestCustomizer(false));
      connector = new ServerConnector(server, tls, new HttpConnectionFactory(http));
    }
    connector.setHost(settings.address().getHostAddress());
    connector.setPort(port);
    return connector;
  }

  private static QueuedThreadPool threads() {
    // DuckDB parses and binds on the calling thread, and recurses as deep as a query nests.
    return new QueuedThreadPool(
        200, 4, 60_000, -1, null, null, work -> new Thread(null, work, "http", 16 << 20));
  }

  private static int port(ApiSettings settings) throws IOException {
    int wanted = requireNonNullElse(settings.port(), ApiSettings.USUAL_PORT);
    try {
      return wanted == 0 ? 0 : Ports.usable(settings.address(), wanted);
    } catch (BindException taken) {
      if (settings.port() != null) {
        throw new BadInputException(
            "cannot listen on %s:%d; choose another --http-port, or check --http-listen"
                .formatted(settings.address().getHostAddress(), wanted));
      }
      LOG.log(
          Level.WARNING,
          "port " + wanted + " is taken, so HTTP is on another; fix one with --http-port");
      return 0;
    }
  }

  private void refuse(Exception failure, Context request) {
    ApiException refusal = ApiException.of(failure);
    int status = refusal.status();
    String line =
        "%s %s from %s: %d, %s"
            .formatted(request.method(), request.path(), request.ip(), status, refusal.reason());
    LOG.log(status == 500 || status == 409 ? Level.WARNING : Level.DEBUG, line);
    if (status == 500) {
      LOG.log(Level.DEBUG, "that came from", failure);
    } else if (status == 413 || status == 429 || status == 503) {
      request.header("Retry-After", "1");
    } else if (status == 401) {
      request.header("WWW-Authenticate", "Bearer");
    }
    if (request.path().startsWith(Route.OTLP_PREFIX)) {
      CallRoutes.refuseOtlp(request.status(status), refusal.reason());
    } else if (isOfBrowser(request)) {
      web.refusal().write(request, status, refusal.reason());
    } else {
      Route.send(request.status(status), Map.of("error", refusal.reason()));
    }
  }

  /** A program that has mistyped a route still gets JSON. */
  private static boolean isOfBrowser(Context request) {
    return !Route.isForPrograms(request.path())
        && (request.header("HX-Request") != null
            || String.valueOf(request.header("Accept")).contains("text/html"));
  }
}
