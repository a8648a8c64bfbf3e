package dev.joulebook.ingest.table;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A kind of table: its fields, and the headers that stand for each, best first. */
public enum Layout {
  REQUESTS("--columns"),
  POWER("--power-columns"),
  VERDICTS("--columns");

  /** A field and the other headers that mean it. */
  record Field(String name, Quantity quantity, List<String> headers) {}

  /** Not a field of any event: the day that goes with a time of day in another column. */
  static final String DATE = "date";

  private static final List<Field> REQUEST_FIELDS =
      List.of(
          field("run", Quantity.TEXT, ""),
          field("id", Quantity.TEXT, "request_id"),
          field("task", Quantity.TEXT, "task_id"),
          field("step", Quantity.COUNT, ""),
          field("steps", Quantity.COUNT, ""),
          field("attempt", Quantity.COUNT, ""),
          field("class", Quantity.TEXT, ""),
          field("phase", Quantity.TEXT, ""),
          field("scheduled_at", Quantity.TIME, ""),
          field(
              "sent_at", Quantity.TIME, "started_at start_time start sent send_time request_start"),
          field("first_token_at", Quantity.TIME, "first_token_time"),
          field(
              "ended_at", Quantity.TIME, "finished_at completed_at end_time end ended request_end"),
          field("input_tokens", Quantity.COUNT, "prompt_tokens"),
          field("output_tokens", Quantity.COUNT, "completion_tokens generated_tokens"),
          field("first_chunk_tokens", Quantity.COUNT, ""),
          field("cached_tokens", Quantity.COUNT, ""),
          field("reasoning_tokens", Quantity.COUNT, ""),
          field("status", Quantity.STATUS, "success ok status_code http_status"),
          field("error", Quantity.TEXT, "error_message"),
          field("passed", Quantity.TRUTH, ""),
          field("chunk_gaps_us", Quantity.TEXT, ""),
          field("version", Quantity.COUNT, ""));

  private static final List<Field> POWER_FIELDS =
      List.of(
          field("host", Quantity.TEXT, "hostname host_name"),
          field(
              "meter",
              Quantity.TEXT,
              "uuid gpu_uuid gpu_index index gpu gpu_id pci.bus_id device sensor outlet channel pdu"),
          field("boundary", Quantity.TEXT, ""),
          field(
              "sampled_at", Quantity.TIME, "timestamp datetime date_time time ts unix_time epoch"),
          field(DATE, Quantity.TIME, ""),
          field(
              "watts",
              Quantity.POWER,
              "power power.draw power.draw.instant power.draw.average active_power power_usage watt"),
          field("joules_total", Quantity.ENERGY, "energy_total total_energy energy"),
          field("source", Quantity.TEXT, ""),
          field("version", Quantity.COUNT, ""));

  private static final List<Field> VERDICT_FIELDS =
      List.of(
          field("run", Quantity.TEXT, ""),
          field("task", Quantity.TEXT, "task_id id request_id"),
          field("passed", Quantity.TRUTH, ""),
          field("version", Quantity.COUNT, ""));

  private final String flag;

  Layout(String flag) {
    this.flag = flag;
  }

  /** The option that names the columns of a file without a header. */
  String flag() {
    return flag;
  }

  List<Field> fields() {
    return switch (this) {
      case REQUESTS -> REQUEST_FIELDS;
      case POWER -> POWER_FIELDS;
      case VERDICTS -> VERDICT_FIELDS;
    };
  }

  /** The fields that a table must have; of those in one list, any one will do. */
  List<List<String>> required() {
    return switch (this) {
      case REQUESTS -> List.of(List.of("sent_at"), List.of("ended_at"));
      case POWER -> List.of(List.of("sampled_at", DATE), List.of("watts", "joules_total"));
      case VERDICTS -> List.of(List.of("task"), List.of("passed"));
    };
  }

  /** A header without case, spaces or punctuation. */
  static String squeeze(String header) {
    return header.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
  }

  private static Field field(String name, Quantity quantity, String aliases) {
    return new Field(
        name,
        quantity,
        Arrays.stream((name + " " + aliases).split(" ")).map(Layout::squeeze).toList());
  }
}
