package dev.joulebook.model.event;

import dev.joulebook.model.Fingerprint;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Which requests a run has, in 20 bytes or so each, for telling a repeat from a different run. */
public final class RequestLedger {
  private final boolean keepsContent;
  private long[] ids = new long[64];
  private long[] fingerprints;
  private int[] versions;
  private int size;
  private int highestVersion;
  private long firstSentAt = Long.MAX_VALUE;
  private long lastEndedAt = Long.MIN_VALUE;

  public RequestLedger() {
    this(true);
  }

  private RequestLedger(boolean keepsContent) {
    this.keepsContent = keepsContent;
    fingerprints = new long[keepsContent ? ids.length : 0];
    versions = new int[fingerprints.length];
  }

  /** One of less than half the size, which can compare its requests' ids but not their content. */
  public static RequestLedger ofIdsAlone() {
    return new RequestLedger(false);
  }

  public void add(Request request) {
    add(
        request.id(),
        request.version(),
        request.fingerprint(),
        request.sentAt(),
        request.endedAt());
  }

  public void add(String id, int version, long fingerprint, long sentAt, long endedAt) {
    add(id, version, fingerprint);
    firstSentAt = Math.min(firstSentAt, sentAt);
    lastEndedAt = Math.max(lastEndedAt, endedAt);
  }

  /** Keeps the request that settling would keep. */
  public void add(String id, int version, long fingerprint) {
    put(key(id), version, fingerprint);
    highestVersion = Math.max(highestVersion, version);
  }

  /** Whether this very request is the one that it keeps. */
  public boolean holds(Request request) {
    int slot = slot(key(request.id()));
    return ids[slot] != 0
        && versions[slot] == request.version()
        && fingerprints[slot] == request.fingerprint();
  }

  public int highestVersion() {
    return highestVersion;
  }

  /** Whether both have requests, and begin and end in the same nanosecond. */
  public boolean spansTheSameAs(RequestLedger other) {
    return size > 0 && firstSentAt == other.firstSentAt && lastEndedAt == other.lastEndedAt;
  }

  /** Never zero, which marks a free slot. */
  private static long key(String id) {
    return new Fingerprint().add(id).value() | 1;
  }

  /** The number of distinct ids. */
  public int size() {
    return size;
  }

  /** How many of these ids {@code other} lacks. */
  public long countAbsentFrom(RequestLedger other) {
    return other.size == 0
        ? size
        : Arrays.stream(ids).filter(id -> id != 0 && other.ids[other.slot(id)] == 0).count();
  }

  /** How many ids {@code other} has in the same version but with other content. */
  public long countContradictedBy(RequestLedger other) {
    return IntStream.range(0, other.size == 0 ? 0 : ids.length)
        .filter(
            mine -> {
              int theirs = other.slot(ids[mine]);
              return ids[mine] != 0
                  && other.ids[theirs] != 0
                  && other.versions[theirs] == versions[mine]
                  && other.fingerprints[theirs] != fingerprints[mine];
            })
        .count();
  }

  private void put(long id, int version, long fingerprint) {
    int slot = slot(id);
    if (ids[slot] == 0) {
      size++;
    } else if (!keepsContent
        || version < versions[slot]
        || (version == versions[slot] && fingerprint <= fingerprints[slot])) {
      return;
    }
    ids[slot] = id;
    if (keepsContent) {
      versions[slot] = version;
      fingerprints[slot] = fingerprint;
    }
    if (size > ids.length / 4 * 3) {
      grow();
    }
  }

  private int slot(long id) {
    int slot = (int) (id >>> 20) & (ids.length - 1);
    while (ids[slot] != 0 && ids[slot] != id) {
      slot = (slot + 1) & (ids.length - 1);
    }
    return slot;
  }

  private void grow() {
    long[] oldIds = ids;
    long[] oldFingerprints = fingerprints;
    int[] oldVersions = versions;
    ids = new long[oldIds.length * 2];
    fingerprints = new long[oldFingerprints.length * 2];
    versions = new int[fingerprints.length];
    size = 0;
    for (int i = 0; i < oldIds.length; i++) {
      if (oldIds[i] != 0) {
        put(oldIds[i], keepsContent ? oldVersions[i] : 0, keepsContent ? oldFingerprints[i] : 0);
      }
    }
  }
}
