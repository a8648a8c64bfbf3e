package dev.joulebook.model.live;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Service;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is in force now for one service or one host. It may have been stored long ago, so serve
 * reads it from the warehouse and keeps repeating it to the live job, which forgets what is not
 * repeated.
 */
public record LiveTerms(@Nullable Service service, @Nullable Machine machine) {
  /** The key of these messages, which share the topic of snapshots. */
  public static final String KEY = "terms";

  public static final long REPEAT_MS = 15_000;
  public static final long KEEP_MS = 4 * REPEAT_MS;

  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * Who is on a host.
   *
   * @param accelerators as its description gives them
   * @param holds in the order of their starts, each with the service that the owner rules give it
   */
  public record Machine(
      String host,
      @Nullable Integer accelerators,
      List<Hold> holds,
      List<Assignment> assignments) {}

  /** The name of its service or host. */
  public String subject() {
    return service != null ? service.service() : requireNonNull(machine).host();
  }

  public static LiveTerms parse(byte[] json) throws IOException {
    return JSON.readValue(json, LiveTerms.class);
  }

  public String json() throws JsonProcessingException {
    return JSON.writeValueAsString(this);
  }
}
