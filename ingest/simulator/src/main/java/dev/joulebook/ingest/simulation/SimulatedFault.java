package dev.joulebook.ingest.simulation;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The ways in which the simulated server can fail a request. */
public enum SimulatedFault {
  /** HTTP 503 at once. */
  HTTP_ERROR,
  /** HTTP 200, some tokens, an error event and [DONE]. */
  STREAM_ERROR,
  /** Some tokens, then the connection closes. */
  TRUNCATE,
  /** A finish reason, and no token. */
  EMPTY,
  /** Some tokens, then silence. */
  STALL;

  /** Reads {@code stream-error=0.1} and the like, as shares of all requests. */
  public static Map<SimulatedFault, Double> rates(List<String> settings) {
    Map<SimulatedFault, Double> rates = new EnumMap<>(SimulatedFault.class);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      Fields fields =
          new Fields(
              Map.of(
                  "the fault",
                  parts[0].replace('-', '_'),
                  "its share",
                  parts.length > 1 ? parts[1] : ""),
              null);
      rates.put(
          fields.required("the fault", name -> fields.choice(name, List.of(values()))),
          fields.required("its share", fields::number));
    }
    if (rates.values().stream().anyMatch(share -> share < 0)
        || rates.values().stream().mapToDouble(Double::doubleValue).sum() > 1 + 1e-9) {
      throw new BadInputException("the shares of faults must be from 0, and add up to at most 1");
    }
    return rates;
  }
}
