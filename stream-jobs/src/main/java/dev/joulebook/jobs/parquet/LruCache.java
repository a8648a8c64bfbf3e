package dev.joulebook.jobs.parquet;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values that were last used, up to a total weight. */
final class LruCache<K, V> {
  private record Weighed<V>(V value, long weight) {}

  private final Map<K, Weighed<V>> held = new LinkedHashMap<>(16, 0.75f, true);
  private final long mostWeight;
  private long weight;

  LruCache(long mostWeight) {
    this.mostWeight = mostWeight;
  }

  @Nullable V get(K key) {
    Weighed<V> found = held.get(key);
    return found == null ? null : found.value();
  }

  void put(K key, V value, long itsWeight) {
    Weighed<V> replaced = held.remove(key);
    weight += itsWeight - (replaced == null ? 0 : replaced.weight());
    for (Iterator<Weighed<V>> oldest = held.values().iterator();
        weight > mostWeight && oldest.hasNext();
        oldest.remove()) {
      weight -= oldest.next().weight();
    }
    held.put(key, new Weighed<>(value, itsWeight));
  }
}
