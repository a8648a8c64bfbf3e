package dev.joulebook.ingest.importing.ledger;

import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import java.util.List;
import java.util.function.Predicate;

/** The columns of the ledger's tables, and the other headers that stand for them. */
final class LedgerLayouts {
  private record Field(String name, Quantity quantity, String aliases) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field("type", Quantity.TEXT, ""),
          new Field("host", Quantity.TEXT, "hostname host_name node server"),
          new Field("holder", Quantity.TEXT, ""),
          new Field("match", Quantity.TEXT, ""),
          new Field("site", Quantity.TEXT, ""),
          new Field("gpus", Quantity.TEXT, "gpu gpu_ids gpu_uuids"),
          new Field("valid_from", Quantity.DAY, "from since start_date effective_from"),
          new Field("valid_to", Quantity.DAY, "valid_until to until end_date effective_to"),
          new Field("namespace", Quantity.TEXT, ""),
          new Field("account", Quantity.TEXT, ""),
          new Field("labels", Quantity.TEXT, ""),
          new Field("team", Quantity.TEXT, ""),
          new Field("service", Quantity.TEXT, ""),
          new Field("cost_center", Quantity.TEXT, "cost_centre"),
          new Field("model", Quantity.TEXT, ""),
          new Field("accelerator", Quantity.TEXT, "gpu_model gpu_type gpu_name"),
          new Field("accelerators", Quantity.COUNT, "gpu_count num_gpus number_of_gpus"),
          new Field("currency", Quantity.TEXT, ""),
          new Field(
              "accelerator_hour_price",
              Quantity.MONEY,
              "gpu_hour_price price_per_gpu_hour price_per_accelerator_hour"),
          new Field("kwh_price", Quantity.MONEY, "price_per_kwh"),
          new Field("pue", Quantity.NUMBER, ""),
          new Field("grid_g_co2e_per_kwh", Quantity.NUMBER, "g_co2e_per_kwh"),
          new Field("market_g_co2e_per_kwh", Quantity.NUMBER, ""),
          new Field("other_watts", Quantity.NUMBER, ""),
          new Field("embodied_kg_co2e", Quantity.NUMBER, ""),
          new Field("lifetime_years", Quantity.NUMBER, ""),
          new Field("slo_ttft_ms", Quantity.MILLIS, ""),
          new Field("slo_tpot_ms", Quantity.MILLIS, ""),
          new Field("slo_e2e_ms", Quantity.MILLIS, ""),
          new Field("slo_task_ms", Quantity.MILLIS, ""),
          new Field("slo_tokens_per_s_per_user", Quantity.NUMBER, ""),
          new Field("slo_attainment", Quantity.NUMBER, ""),
          new Field("require_verdict", Quantity.TRUTH, ""),
          new Field("curve", Quantity.TEXT, ""),
          new Field("input_weight", Quantity.NUMBER, ""),
          new Field("cached_weight", Quantity.NUMBER, ""),
          new Field("output_weight", Quantity.NUMBER, ""),
          new Field("calibrated", Quantity.TRUTH, ""),
          new Field("source", Quantity.TEXT, ""),
          new Field("name", Quantity.TEXT, ""),
          new Field("sampled_at", Quantity.TIME, "timestamp time"),
          new Field("value", Quantity.NUMBER, ""),
          new Field("version", Quantity.COUNT, ""));

  private LedgerLayouts() {}

  /** For a table whose {@code type} column says what each row is. */
  static Layout ofAnyKind() {
    return layout(name -> true, true)
        .require("type")
        .require("host", "match", "site", "service")
        .require("valid_from", "sampled_at", "match", "service");
  }

  static Layout of(LedgerKind kind) {
    Layout layout =
        layout(
            name -> !name.equals("type") && kind.fields().contains(name), kind == LedgerKind.HOLD);
    return switch (kind) {
      case HOST ->
          layout
              .require("host")
              .require(
                  "site",
                  "accelerators",
                  "accelerator_hour_price",
                  "kwh_price",
                  "pue",
                  "grid_g_co2e_per_kwh",
                  "other_watts",
                  "embodied_kg_co2e");
      case OWNER -> layout.require("match").require("team", "service", "cost_center");
      case HOLD ->
          layout
              .require("host")
              .require("holder")
              .require("valid_from")
              .require("valid_to")
              .require("gpus", "accelerators");
      case ASSIGNMENT ->
          layout
              .require("host")
              .require("valid_from")
              .require(
                  "team",
                  "service",
                  "accelerator_hour_price",
                  "kwh_price",
                  "pue",
                  "grid_g_co2e_per_kwh");
      case GAUGE ->
          layout
              .require("host")
              .require("source")
              .require("name")
              .require("sampled_at")
              .require("value")
              .loggedBy("host", "source", "name");
      case SERVICE ->
          layout
              .require("service")
              .require(
                  "valid_from",
                  "slo_ttft_ms",
                  "slo_tpot_ms",
                  "slo_e2e_ms",
                  "slo_task_ms",
                  "slo_tokens_per_s_per_user",
                  "require_verdict",
                  "curve",
                  "output_weight");
      case TARIFF ->
          throw new IllegalArgumentException("a series of tariffs has an importer of its own");
    };
  }

  /**
   * A hold's 0.125 or 1.125 accelerators are a fraction, where a count's point would group
   * thousands.
   */
  private static Layout layout(Predicate<String> wanted, boolean fractions) {
    Layout layout = new Layout(null);
    for (Field field : FIELDS) {
      if (wanted.test(field.name())) {
        layout.field(
            field.name(),
            fractions && field.name().equals("accelerators") ? Quantity.NUMBER : field.quantity(),
            field.aliases());
      }
    }
    return layout;
  }
}
