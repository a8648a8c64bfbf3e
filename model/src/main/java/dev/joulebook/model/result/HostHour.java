package dev.joulebook.model.result;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.UnixNanos;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One revision of one host's energy over a UTC hour, at one boundary. Only covered time counts.
 *
 * @param inputDigest shared by the boundaries of the host and hour
 * @param energyWh null where no meter covers any of the hour
 * @param minuteCoveredMs of the meter that covers least in each minute
 * @param gpus the host's GPU meters; the next two give their shares of this boundary's energy
 * @param gpuMinuteWh sixty values for each GPU in turn
 * @param flags what speaks against this boundary's meters
 * @param gpuIndexes the number of each of {@code gpus} on the host, or -1 if it is not known
 * @param coarseS how long a meter's energy is spread between readings over 15 minutes apart; null
 *     unless the hour lies between two such readings
 * @param coveredSpansMs the start and end within the hour of each span in which a meter has energy
 * @param observedSpansMs likewise, the spans in which a meter was read at its usual pace. A counter
 *     also covers an outage, in which nobody saw who held the GPUs
 */
public record HostHour(
    String host,
    @UnixNanos long hour,
    String boundary,
    int revision,
    long sequence,
    long inputDigest,
    boolean simulated,
    int meters,
    int gpuMeters,
    @Nullable Double energyWh,
    double inRunWh,
    double coverage,
    List<Double> minuteWh,
    int[] minuteCoveredMs,
    List<String> gpus,
    List<Double> gpuWh,
    List<Double> gpuMinuteWh,
    List<Flag> flags,
    @Nullable List<Integer> gpuIndexes,
    @Nullable Double coarseS,
    @Nullable List<Integer> coveredSpansMs,
    @Nullable List<Integer> observedSpansMs) {
  public static final long NANOS = 3600 * Times.SECOND;

  /** Goes up whenever the same inputs would give another result. */
  public static final int ALGORITHM = 3;

  public HostHour(
      String host,
      long hour,
      String boundary,
      int revision,
      long sequence,
      long inputDigest,
      boolean simulated,
      int meters,
      int gpuMeters,
      @Nullable Double energyWh,
      double inRunWh,
      double coverage,
      List<Double> minuteWh,
      int[] minuteCoveredMs,
      List<String> gpus,
      List<Double> gpuWh,
      List<Double> gpuMinuteWh,
      List<Flag> flags) {
    this(
        host,
        hour,
        boundary,
        revision,
        sequence,
        inputDigest,
        simulated,
        meters,
        gpuMeters,
        energyWh,
        inRunWh,
        coverage,
        minuteWh,
        minuteCoveredMs,
        gpus,
        gpuWh,
        gpuMinuteWh,
        flags,
        null,
        null,
        null,
        null);
  }

  public HostHour(
      String host,
      long hour,
      String boundary,
      int revision,
      long sequence,
      long inputDigest,
      boolean simulated,
      int meters,
      int gpuMeters,
      @Nullable Double energyWh,
      double inRunWh,
      double coverage,
      List<Double> minuteWh,
      int[] minuteCoveredMs,
      List<String> gpus,
      List<Double> gpuWh,
      List<Double> gpuMinuteWh) {
    this(
        host,
        hour,
        boundary,
        revision,
        sequence,
        inputDigest,
        simulated,
        meters,
        gpuMeters,
        energyWh,
        inRunWh,
        coverage,
        minuteWh,
        minuteCoveredMs,
        gpus,
        gpuWh,
        gpuMinuteWh,
        List.of());
  }
}
