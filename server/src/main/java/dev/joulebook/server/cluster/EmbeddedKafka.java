package dev.joulebook.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.files.Disk;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.model.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A one-node KRaft broker in this process. */
public final class EmbeddedKafka implements Closeable {
  private static final Logger LOG = System.getLogger(EmbeddedKafka.class.getName());
  static final String LOOPBACK = "127.0.0.1";

  private static final int USUAL_PORT = 9092;

  private final KafkaRaftServer server;
  private final String address;

  /** {@code more} outranks the settings here. */
  EmbeddedKafka(Path folder, String bind, String advertised, int port, Map<String, String> more)
      throws IOException {
    address = advertised + ":" + port;
    String controller = LOOPBACK + ":" + Ports.reserve();
    Properties settings = new Properties();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", "1");
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put(
        "listeners", "PLAINTEXT://%s:%d,CONTROLLER://%s".formatted(bind, port, controller));
    settings.put("advertised.listeners", "PLAINTEXT://" + address);
    settings.put("log.dirs", folder.toString());
    settings.put("auto.create.topics.enable", "false");
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("group.initial.rebalance.delay.ms", "0");
    // Sized for one node that serves a few clients.
    settings.put("log.cleaner.dedupe.buffer.size", "2097152");
    settings.put("num.network.threads", "2");
    settings.put("num.io.threads", "4");
    settings.put("background.threads", "2");
    settings.put("group.coordinator.threads", "1");
    // The system's own sizing, which grows with the traffic.
    settings.put("socket.send.buffer.bytes", "-1");
    settings.put("socket.receive.buffer.bytes", "-1");
    // With no other node to hand over to, waiting to do so only delays the exit.
    settings.put("controlled.shutdown.enable", "false");
    settings.put("broker.heartbeat.interval.ms", "200");
    // Or the controller writes and syncs an empty record twice a second.
    settings.put("metadata.max.idle.interval.ms", "0");
    settings.putAll(more);
    format(folder);
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
    server.startup();
  }

  /** A broker whose data matters only while this command runs. */
  public static EmbeddedKafka temporary(Path folder) throws IOException {
    BrokerFailure.explainFor(folder, true);
    return new EmbeddedKafka(folder, LOOPBACK, LOOPBACK, Ports.reserve(), Map.of());
  }

  /** A broker that keeps what it acknowledged, and its port, from one start to the next. */
  public static EmbeddedKafka lasting(Path folder, ServeSettings settings) throws IOException {
    Path remembered = folder.resolve("kafka-port");
    int wanted =
        settings.kafkaPort() != null
            ? settings.kafkaPort()
            : Disk.readIfPresent(remembered)
                .map(text -> Integer.parseInt(text.strip()))
                .orElse(USUAL_PORT);
    int port;
    try {
      port = Ports.usable(settings.listen(), wanted);
    } catch (BindException taken) {
      if (settings.kafkaPort() != null) {
        throw new BadInputException("port " + wanted + " is in use; choose another --kafka-port");
      }
      port = Ports.usable(settings.listen(), 0);
      LOG.log(
          Level.WARNING,
          "port %d is in use, so the broker takes %d; fix one with --kafka-port"
              .formatted(wanted, port));
    }
    Disk.replace(remembered, port + "\n");
    BrokerFailure.explainFor(folder.resolve("kafka"), false);
    String bind = settings.listen().getHostAddress();
    bind = bind.contains(":") ? "[" + bind + "]" : bind;
    return new EmbeddedKafka(
        folder.resolve("kafka"),
        bind,
        requireNonNullElse(settings.advertise(), bind),
        port,
        Map.of(
            // There is no replica, so only the disk makes an acknowledgement true.
            "log.flush.interval.messages", "1",
            // LogTrim removes what is archived; nothing else may.
            "log.retention.ms", "-1",
            "log.segment.bytes", Integer.toString(64 << 20),
            // After a kill, the broker cannot return before its old session has run out.
            "broker.session.timeout.ms", "3000",
            "broker.heartbeat.interval.ms", "1000"));
  }

  public KafkaAddress address() {
    return new KafkaAddress(address, KafkaAccess.DEFAULT_TOPIC, null);
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static void format(Path folder) throws IOException {
    if (Files.exists(folder.resolve("meta.properties"))) {
      return;
    }
    Disk.deleteTree(folder);
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(1)
          .setClusterId(Uuid.randomUuid().toString())
          .setDirectories(List.of(folder.toString()))
          .setMetadataLogDirectory(folder.toString())
          .setControllerListenerName("CONTROLLER")
          .setReleaseVersion(MetadataVersion.latestProduction())
          .run();
    } catch (Exception failure) {
      throw new IOException("cannot prepare " + folder, failure);
    }
  }
}
