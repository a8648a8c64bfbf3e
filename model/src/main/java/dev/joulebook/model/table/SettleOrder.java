package dev.joulebook.model.table;

import java.io.Serializable;
import java.util.List;

/**
 * Tells the settle job to compute one run from the named files.
 *
 * @param lastRevision the run's newest revision, or 0
 * @param lastDigest the digest of that result, or empty; the same digest again writes nothing
 * @param sequence grows with every batch of orders, and decides between rows of one revision
 * @param silent no more requests are expected, so an unfinished run is published as incomplete
 */
public record SettleOrder(
    String run,
    int lastRevision,
    String lastDigest,
    long sequence,
    boolean silent,
    List<String> runEventFiles,
    List<String> requestFiles,
    List<String> powerFiles,
    List<String> gaugeFiles)
    implements Serializable {
  public SettleOrder(
      String run,
      int lastRevision,
      String lastDigest,
      long sequence,
      boolean silent,
      List<String> runEventFiles,
      List<String> requestFiles,
      List<String> powerFiles) {
    this(
        run,
        lastRevision,
        lastDigest,
        sequence,
        silent,
        runEventFiles,
        requestFiles,
        powerFiles,
        List.of());
  }
}
