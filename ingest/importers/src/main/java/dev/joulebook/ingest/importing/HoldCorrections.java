package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.corrections.Versions;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Hold;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds the holds of an import that would not stand against a stored one of their identity. Holds
 * come by the million, so it compares hashes, on disk.
 */
final class HoldCorrections implements Closeable {
  private static final int WIDTH = 5;

  /** {@code content} is a hash of all but the identity, the end and the version. */
  private record Seen(long content, long end, int version, boolean written) {
    boolean says(Seen other) {
      return content == other.content && end == other.end;
    }

    boolean repeats(Seen other) {
      return says(other) && version == other.version;
    }
  }

  private static final Comparator<Seen> STANDING =
      Comparator.comparingInt(Seen::version).thenComparingLong(Seen::end);

  private final HashBuckets given = new HashBuckets(WIDTH);
  private final HashBuckets stored = new HashBuckets(WIDTH);
  private final Map<Long, Seen> raised = new HashMap<>();
  private long replaced;
  private long outranked;
  private long tied;

  void addGiven(Hold hold, HoldOrigin origin) {
    add(given, hold, origin == HoldOrigin.WRITTEN);
  }

  void addStored(Hold hold) {
    if (!given.isEmpty()) {
      add(stored, hold, false);
    }
  }

  /** Refuses the import, or gives its holds the versions that they need. Call it once. */
  void apply(Staging staging) {
    for (int bucket = 0; !given.isEmpty() && bucket < HashBuckets.BUCKETS; bucket++) {
      Map<Long, List<Seen>> held = byIdentity(stored.rows(bucket));
      byIdentity(given.rows(bucket))
          .forEach(
              (identity, own) ->
                  judge(identity, own, held.getOrDefault(identity, List.of()), staging));
    }
    if (!raised.isEmpty()) {
      staging.context().replaceAll(event -> event instanceof Hold hold ? raise(hold) : event);
    }
    if (replaced > 0) {
      staging.note("replaces " + Words.count(replaced, "stored hold"));
    }
    if (outranked > 0) {
      staging.note(
          "no effect from %s, as a longer one or a higher version is stored; to go back, import with --replace"
              .formatted(Words.count(outranked, "hold")));
    }
    if (tied > 0) {
      staging.note(
          "%s given twice, with one host, holder and span but other fields; only one of each counts, so list all of a holder's GPUs in one hold"
              .formatted(Words.count(tied, "hold")));
    }
  }

  private void judge(long identity, List<Seen> own, List<Seen> held, Staging staging) {
    Seen best = Collections.max(own, STANDING);
    for (Seen other : own) {
      if (other.version() == best.version() && !other.says(best)) {
        if (other.written() && best.written()) {
          throw new BadInputException(
              describe(identity, staging)
                  + " is given twice, and differs; keep one, or list all its GPUs in one");
        }
        tied += other.end() == best.end() ? 1 : 0;
      }
    }
    Seen standing = held.stream().max(STANDING).orElse(null);
    if (standing == null || STANDING.compare(best, standing) > 0) {
      return;
    }
    if (held.stream().allMatch(each -> STANDING.compare(each, standing) < 0 || each.says(best))) {
      // As its stored correction, it is known for a repeat.
      if (best.version() < standing.version()) {
        raise(identity, best, standing.version());
      }
    } else if (staging.replaces()) {
      raise(identity, best, standing.version() + 1);
      replaced++;
    } else if (held.stream().noneMatch(best::repeats)
        && held.stream()
            .anyMatch(
                each ->
                    each.version() == best.version()
                        && (best.written() || each.end() == best.end()))) {
      throw new BadInputException(
          "%s differs from the stored one; to correct that, import with --replace, or give it version %d"
              .formatted(describe(identity, staging), standing.version() + 1));
    } else {
      outranked++;
    }
  }

  private void raise(long identity, Seen hold, int version) {
    raised.put(identity, new Seen(hold.content(), hold.end(), version, hold.written()));
  }

  private Hold raise(Hold hold) {
    Seen wanted = raised.get(identity(hold));
    return wanted != null && wanted.end() == hold.validTo() && wanted.content() == content(hold)
        ? Versions.with(hold, wanted.version())
        : hold;
  }

  private static String describe(long identity, Staging staging) {
    List<Hold> found = new ArrayList<>();
    staging
        .context()
        .eachEvent(
            event -> {
              if (found.isEmpty() && event instanceof Hold hold && identity(hold) == identity) {
                found.add(hold);
              }
            });
    Hold hold = found.get(0);
    return "the hold of %s by %s from %s"
        .formatted(hold.host(), hold.holder(), Times.instant(hold.validFrom()));
  }

  private static Map<Long, List<Seen>> byIdentity(long[] rows) {
    Map<Long, List<Seen>> holds = new HashMap<>();
    for (int at = 0; at < rows.length; at += WIDTH) {
      holds
          .computeIfAbsent(rows[at], unused -> new ArrayList<>())
          .add(new Seen(rows[at + 1], rows[at + 2], (int) rows[at + 3], rows[at + 4] == 1));
    }
    return holds;
  }

  private static void add(HashBuckets holds, Hold hold, boolean written) {
    holds.add(identity(hold), content(hold), hold.validTo(), hold.version(), written ? 1 : 0);
  }

  private static long identity(Hold hold) {
    return new Fingerprint().add(hold.host()).add(hold.holder()).add(hold.validFrom()).value();
  }

  private static long content(Hold hold) {
    return new Fingerprint()
        .add(hold.gpus())
        .add(hold.accelerators())
        .add(hold.namespace())
        .add(hold.account())
        .add(new TreeMap<>(hold.labels()))
        .add(hold.team())
        .add(hold.service())
        .add(hold.model())
        .value();
  }

  @Override
  public void close() throws IOException {
    try (given) {
      stored.close();
    }
  }
}
