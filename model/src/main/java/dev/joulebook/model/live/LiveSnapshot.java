package dev.joulebook.model.live;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fleet at the end of one window. Its lists are cut to fixed lengths, which bounds both the
 * message and the number of Prometheus series.
 *
 * @param watts by boundary, over the hosts that are wholly metered there
 * @param omitted how many runs, services, hosts and silent meters the lists leave out
 */
public record LiveSnapshot(
    long windowEndMs,
    List<Run> runs,
    Map<String, Double> watts,
    List<Host> hosts,
    int reportingMeters,
    int silentMeters,
    List<SilentMeter> silent,
    int omitted,
    List<Service> services) {
  public static final int MOST_SERVICES = 100;
  public static final int MOST_RUNS = 50;
  public static final int MOST_HOSTS = 100;
  public static final int MOST_SILENT = 100;

  private static final ObjectMapper JSON = new ObjectMapper();

  public LiveSnapshot {
    // The job of an earlier release names none, and may write until it is replaced.
    services = requireNonNullElse(services, List.of());
  }

  /** Counts and histograms run from when the job first saw the run; rates are of recent windows. */
  public record Run(
      String run,
      Map<String, Long> requestsByStatus,
      double outputTokensPerS,
      LatencyCounts ttft,
      LatencyCounts tpot,
      LatencyCounts e2e,
      Map<String, Double> watts,
      Map<String, Double> joulesPerToken) {}

  /** A production service over recent windows. What is not measured is null, or has no entry. */
  public record Service(
      String service,
      @Nullable Double outputTokensPerS,
      @Nullable Double usefulTokensPerS,
      Map<String, Double> watts,
      Map<String, Double> joulesPerToken) {}

  /** One host's watts, by boundary. */
  public record Host(String host, Map<String, Double> watts) {}

  /** A meter that has stopped giving valid readings. */
  public record SilentMeter(String host, String meter, String boundary, double seconds) {}

  public static LiveSnapshot parse(String json) throws JsonProcessingException {
    return JSON.readValue(json, LiveSnapshot.class);
  }

  public String json() throws JsonProcessingException {
    return JSON.writeValueAsString(this);
  }
}
