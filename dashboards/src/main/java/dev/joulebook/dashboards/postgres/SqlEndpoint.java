package dev.joulebook.dashboards.postgres;

import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.session.QueryException;
import dev.joulebook.warehouse.session.QueryException.Kind;
import dev.joulebook.warehouse.session.QuerySession;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Answers PostgreSQL's clients from a warehouse, with a thread for each. */
public final class SqlEndpoint implements Closeable {
  /** Beyond the limit, for those who come to cancel a query or must be told that it is full. */
  private static final int SPARE_SOCKETS = 64;

  private static final int LOGIN_S = 20;

  private final EndpointSettings settings;
  private final ServerSocket listener;
  private final ReadOnlyDatabase database;
  private final @Nullable Scram scram;
  private final Semaphore seats;
  private final SecureRandom random = new SecureRandom();
  private final Map<Long, QuerySession> byCancelKey = new ConcurrentHashMap<>();
  private final Map<Socket, Thread> clients = new ConcurrentHashMap<>();
  private final Thread acceptor;

  /**
   * Listens when it returns.
   *
   * @throws BindException if the port is taken, or the address is not this machine's
   */
  public SqlEndpoint(Warehouse warehouse, EndpointSettings settings, int port) throws IOException {
    this.settings = settings;
    seats = new Semaphore(settings.connections());
    scram = settings.password() == null ? null : new Scram(settings.password());
    listener = new ServerSocket(port, 128, settings.address());
    try {
      database = new ReadOnlyDatabase(warehouse, settings.limits());
    } catch (RuntimeException failure) {
      listener.close();
      throw failure;
    }
    acceptor = daemon("sql listener", this::accept);
    acceptor.start();
  }

  /** Other doors share it, and so its limits. */
  public ReadOnlyDatabase database() {
    return database;
  }

  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    join(acceptor);
    clients.keySet().forEach(SqlEndpoint::hangUp);
    byCancelKey.values().forEach(QuerySession::cancel);
    clients.values().forEach(SqlEndpoint::join);
    database.close();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket socket = listener.accept();
        if (clients.size() >= settings.connections() + SPARE_SOCKETS) {
          hangUp(socket);
          continue;
        }
        Thread thread = daemon("sql client", () -> serve(socket));
        clients.put(socket, thread);
        thread.start();
      } catch (IOException closedOrOutOfDescriptors) {
        LockSupport.parkNanos(10 * Times.MILLISECOND);
      }
    }
  }

  private void serve(Socket socket) {
    CompletableFuture<Boolean> loggedIn = new CompletableFuture<>();
    Future<?> unused =
        loggedIn.orTimeout(LOGIN_S, TimeUnit.SECONDS).exceptionally(tooSlow -> hangUp(socket));
    try (Wire wire = new Wire(socket)) {
      try {
        if (new Login(wire, settings.tls(), scram).run(this::cancel)) {
          loggedIn.complete(true);
          seat(wire);
        }
      } catch (QueryException refusal) {
        wire.error("FATAL", refusal);
        wire.flush();
      }
    } catch (IOException clientLeft) {
      // Nobody is there to be told.
    } finally {
      loggedIn.complete(false);
      clients.remove(socket);
    }
  }

  private void seat(Wire wire) throws IOException {
    if (!seats.tryAcquire()) {
      throw new QueryException(
          Kind.TOO_MANY_CLIENTS,
          "all %s are in use; close one, or raise --sql-connections"
              .formatted(Words.count(settings.connections(), "connection")));
    }
    // The upper half passes for a process id, which clients expect to be positive.
    long key = random.nextLong() >>> 1;
    try (QuerySession queries = database.session();
        Conversation conversation = new Conversation(wire, queries)) {
      byCancelKey.put(key, queries);
      conversation.run(key);
    } finally {
      byCancelKey.remove(key);
      seats.release();
    }
  }

  private void cancel(long key) {
    QuerySession queries = byCancelKey.get(key);
    if (queries != null) {
      queries.cancel();
    }
  }

  private static boolean hangUp(Socket socket) {
    try {
      socket.close();
      return true;
    } catch (IOException alreadyGone) {
      return false;
    }
  }

  private static Thread daemon(String name, Runnable work) {
    // DuckDB parses and binds on the calling thread, and recurses as deep as a query nests.
    Thread thread = new Thread(null, work, name, 16 << 20);
    thread.setDaemon(true);
    return thread;
  }

  private static void join(Thread thread) {
    try {
      thread.join(5000);
    } catch (InterruptedException hurry) {
      Thread.currentThread().interrupt();
    }
  }
}
