package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.UnixNanos;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who holds a host, or some of its GPUs, and at what rate.
 *
 * @param gpus by index, UUID or the meter's name, sorted; empty for the whole host
 * @param validTo exclusive; null until the next assignment of the same GPUs begins
 */
public record Assignment(
    String host,
    List<String> gpus,
    @UnixNanos long validFrom,
    @UnixNanos @Nullable Long validTo,
    @Nullable String team,
    @Nullable String model,
    @Nullable Integer accelerators,
    @Nullable String currency,
    @Nullable Double acceleratorHourPrice,
    @Nullable Double kwhPrice,
    @Nullable Double pue,
    @Nullable Double gridGCo2ePerKwh,
    int version,
    @Nullable String service)
    implements FlatEvent, Serializable {
  private static final Set<String> TERMS =
      Set.of(
          "gpus",
          "accelerators",
          "currency",
          "accelerator_hour_price",
          "kwh_price",
          "pue",
          "grid_g_co2e_per_kwh");

  public Assignment(
      String host,
      List<String> gpus,
      long validFrom,
      @Nullable Long validTo,
      @Nullable String team,
      @Nullable String model,
      @Nullable Integer accelerators,
      @Nullable String currency,
      @Nullable Double acceleratorHourPrice,
      @Nullable Double kwhPrice,
      @Nullable Double pue,
      @Nullable Double gridGCo2ePerKwh,
      int version) {
    this(
        host,
        gpus,
        validFrom,
        validTo,
        team,
        model,
        accelerators,
        currency,
        acceleratorHourPrice,
        kwhPrice,
        pue,
        gridGCo2ePerKwh,
        version,
        null);
  }

  static Assignment read(Fields fields, int version) {
    try {
      return readTerms(fields, version);
    } catch (BadInputException bad) {
      // Without this line, its hours would quietly go to another team or to nobody.
      throw bad.code() == Code.AMBIGUOUS
          ? bad
          : new BadInputException(Code.BAD_CONTRACT, bad.reason());
    }
  }

  private static Assignment readTerms(Fields fields, int version) {
    Set<String> known =
        Column.of(Assignment.class).stream().map(Column::name).collect(Collectors.toSet());
    Set<String> others = new TreeSet<>(fields.names());
    others.removeAll(TERMS);
    for (String name : others) {
      if (!known.contains(name) && !name.equals("type") && fields.raw(name) != null) {
        throw new BadInputException(
            "an assignment has no field %s; did you mean %s?"
                .formatted(Words.quote(name), Words.nearest(name, known)));
      }
    }
    Contract terms = Contract.read(fields, others);
    long from = fields.required("valid_from", fields::time);
    Long to = fields.time("valid_to");
    if (to != null && to < from) {
      throw new BadInputException("valid_to is before valid_from; correct one of them");
    }
    List<String> gpus =
        terms.list(ContractKey.GPUS).stream()
            .filter(gpu -> !gpu.equalsIgnoreCase("all"))
            .sorted()
            .toList();
    Long accelerators = terms.integer(ContractKey.ACCELERATORS);
    if (terms.has(ContractKey.ACCELERATOR_HOUR_PRICE) && accelerators == null && gpus.isEmpty()) {
      throw new BadInputException(
          "accelerator_hour_price needs a count; give accelerators, or list the gpus");
    }
    return new Assignment(
        fields.required("host", fields::name),
        gpus,
        from,
        to,
        fields.name("team"),
        fields.name("model"),
        accelerators == null ? null : accelerators.intValue(),
        terms.text(ContractKey.CURRENCY),
        terms.number(ContractKey.ACCELERATOR_HOUR_PRICE),
        terms.number(ContractKey.KWH_PRICE),
        terms.number(ContractKey.PUE),
        terms.number(ContractKey.GRID_G_CO2E_PER_KWH),
        version,
        fields.name("service"));
  }
}
