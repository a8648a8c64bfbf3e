package dev.joulebook.server.supervision;

import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.model.Times;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredTerms;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.Closeable;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the live job the SLOs and the hardware of services. They come from the warehouse, so that
 * versions, corrections and deletions count as they do in settled figures, however old the events.
 */
public final class TermsFeed implements Closeable {
  private static final Logger LOG = System.getLogger(TermsFeed.class.getName());

  /** Reading rests this many times as long as it took, since the controller has other work. */
  private static final int REST_FACTOR = 20;

  private static final long LOOK_NANOS = 3 * Times.SECOND;

  private final KafkaAccess kafka;
  private final String topic;
  private final Database database;
  private final ServerClock clock;
  private volatile StoredTerms stored = StoredTerms.NONE;

  // Of the thread that reads.
  private List<TableFile> read = List.of();
  private long nextRead;

  // Of the thread that sends.
  private @Nullable KafkaProducer<String, String> producer;
  private Set<LiveTerms> sent = Set.of();
  private long nextLook;
  private long nextRepeat;

  public TermsFeed(KafkaAccess kafka, String topic, Database database, ServerClock clock) {
    this.kafka = kafka;
    this.topic = topic;
    this.database = database;
    this.clock = clock;
    nextRead = clock.nanoTime();
    nextLook = nextRead;
    nextRepeat = nextRead;
  }

  /** Call it on the controller's thread. A warehouse without production traffic is not read. */
  public void read(Catalog catalog) {
    long start = clock.nanoTime();
    if (start - nextRead < 0
        || Stream.of(Table.SERVICES, Table.CALLS, Table.SPANS)
            .allMatch(table -> catalog.files(table).isEmpty())) {
      return;
    }
    List<TableFile> files =
        StoredTerms.TABLES.stream().flatMap(table -> catalog.files(table).stream()).toList();
    if (!files.equals(read)) {
      database.use(catalog);
      stored =
          StoredTerms.since(Times.nanos(clock.now()) - TermsInForce.HOLD_GRACE_NANOS, database);
      read = files;
      nextRead = start + REST_FACTOR * (clock.nanoTime() - start);
    }
  }

  /** Call it every second or so, on a thread that no long settlement holds up. */
  public void send() throws InterruptedException {
    long now = clock.nanoTime();
    if (now - nextLook < 0) {
      return;
    }
    nextLook = now + LOOK_NANOS;
    Set<LiveTerms> terms = new LinkedHashSet<>(TermsInForce.at(Times.nanos(clock.now()), stored));
    List<LiveTerms> news = new ArrayList<>(vacated(terms));
    boolean repeat = now - nextRepeat >= 0;
    terms.stream().filter(each -> repeat || !sent.contains(each)).forEach(news::add);
    try {
      for (LiveTerms each : news) {
        Future<?> sending =
            producer().send(new ProducerRecord<>(topic, 0, LiveTerms.KEY, each.json()));
        if (sending.isDone() && hasTimedOut(sending)) {
          return;
        }
      }
      sent = terms;
      nextRepeat = repeat ? now + LiveTerms.REPEAT_MS * Times.MILLISECOND : nextRepeat;
    } catch (JsonProcessingException | KafkaException failure) {
      // Kafka's absence is reported by the supervisor, and the next look tries again.
      LOG.log(Level.DEBUG, "cannot send terms to the live job", failure);
    }
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
  }

  /** Each further message would wait as long. Any other failure concerns its own message alone. */
  private static boolean hasTimedOut(Future<?> sending) throws InterruptedException {
    try {
      sending.get();
      return false;
    } catch (ExecutionException failure) {
      LOG.log(Level.DEBUG, "cannot send terms to the live job", failure);
      return failure.getCause() instanceof TimeoutException;
    }
  }

  /** Otherwise a host would count for its last service until the job forgets it. */
  private List<LiveTerms> vacated(Set<LiveTerms> terms) {
    Set<String> left = hosts(sent);
    left.removeAll(hosts(terms));
    return left.stream()
        .map(host -> new LiveTerms(null, new LiveTerms.Machine(host, null, List.of(), List.of())))
        .toList();
  }

  private static Set<String> hosts(Set<LiveTerms> terms) {
    return terms.stream()
        .filter(each -> each.machine() != null)
        .map(LiveTerms::subject)
        .collect(toCollection(TreeSet::new));
  }

  private KafkaProducer<String, String> producer() {
    if (producer == null) {
      Map<String, Object> settings = new HashMap<>(kafka.clientSettings());
      settings.put("max.block.ms", "1000");
      settings.put("enable.idempotence", "false");
      settings.put("max.in.flight.requests.per.connection", "1");
      producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }
    return producer;
  }
}
