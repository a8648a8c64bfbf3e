package dev.joulebook.system;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.cluster.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The processes that the soak kills. Like a supervisor, it starts again each one that has ended.
 */
final class SoakCluster implements AutoCloseable {
  enum Part {
    SERVE,
    BROKER,
    TASK_MANAGER,
    STORE
  }

  final Programs programs;
  final int kafkaPort = TestBroker.freePort();
  private final int httpPort = TestBroker.freePort();
  private final int metricsPort = TestBroker.freePort();
  private final List<Process> workers = new ArrayList<>();
  private final List<Object> clusters = new ArrayList<>(List.of("--kafka-port", kafkaPort));
  private SeaweedFs store;
  private Process broker;
  private Process serve;
  private Product product;
  private int endedByThemselves;
  private boolean closed;

  SoakCluster(Path folder) throws IOException {
    programs = new Programs(folder);
  }

  /** From now on, serve embeds nothing. */
  void startOthers(Path storeFolder) throws Exception {
    store = new SeaweedFs(storeFolder);
    programs.setEnvironment(store.environment());
    broker = programs.broker(kafkaPort);
    if (!Boolean.getBoolean("upload")) {
      // Or sending the jar and loading its classes for every job would take most of the time.
      programs.installJobJar();
    }
    int rest = programs.jobManager(4);
    workers.addAll(List.of(programs.taskManager(), programs.taskManager()));
    Await.until(() -> Await.get(rest, "/overview"));
    clusters.clear();
    clusters.addAll(List.of("--kafka", "127.0.0.1:" + kafkaPort, "--flink", "127.0.0.1:" + rest));
  }

  void serve(Product on) throws IOException {
    product = on;
    List<Object> words =
        new ArrayList<>(
            List.of(
                "serve",
                "--metrics-port",
                metricsPort,
                "--http-port",
                httpPort,
                "--sql-port",
                TestBroker.freePort(),
                "--parallelism",
                2));
    words.addAll(clusters);
    serve = programs.joulebook(on, words.toArray());
  }

  String url() {
    return "http://127.0.0.1:" + httpPort;
  }

  KafkaAccess kafka() {
    return new KafkaAddress("127.0.0.1:" + kafkaPort, KafkaAccess.DEFAULT_TOPIC, null).access();
  }

  void awaitReady() throws Exception {
    Await.until(
        () -> {
          revive();
          Await.get(metricsPort, "/health");
        });
  }

  void killServe() throws InterruptedException {
    Programs.kill(serve);
  }

  synchronized void killAndRestart(Part part) throws Exception {
    switch (part) {
      case SERVE -> {
        killServe();
        serve(product);
      }
      case BROKER -> {
        Programs.kill(broker);
        broker = programs.broker(kafkaPort);
      }
      case TASK_MANAGER -> {
        Programs.kill(workers.remove(0));
        workers.add(programs.taskManager());
      }
      case STORE -> store.killAndRestart();
    }
    programs.deleteFoldersOfEnded();
  }

  /**
   * A serve ends, for one, if the store is away at its start, or for as long as its lease lasts.
   */
  synchronized void revive() throws IOException {
    if (closed) {
      throw new IllegalStateException("the soak was stopped");
    }
    if (!serve.isAlive()) {
      endedByThemselves++;
      serve(product);
    }
    if (broker != null && !broker.isAlive()) {
      endedByThemselves++;
      broker = programs.broker(kafkaPort);
    }
    if (workers.removeIf(worker -> !worker.isAlive())) {
      endedByThemselves++;
    }
    while (broker != null && workers.size() < 2) {
      workers.add(programs.taskManager());
    }
  }

  int endedByThemselves() {
    return endedByThemselves;
  }

  String state() {
    return programs.controllerStack(serve) + programs.logTails();
  }

  @Override
  public synchronized void close() {
    closed = true;
    programs.close();
    if (store != null) {
      store.close();
    }
  }
}
