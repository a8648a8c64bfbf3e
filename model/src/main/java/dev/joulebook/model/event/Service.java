package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.FieldRules.Default;
import dev.joulebook.model.table.Identity;
import dev.joulebook.model.table.UnixNanos;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a production service promises, and how its tenants share it. It holds, whole, until the next
 * one of that service begins.
 *
 * @param curve its benchmark
 * @param calibrated the weights were fitted to measurements
 */
public record Service(
    @Identity String service,
    @Identity @UnixNanos long validFrom,
    @Nullable String model,
    @Nullable String team,
    @Nullable Double sloTtftMs,
    @Nullable Double sloTpotMs,
    @Nullable Double sloE2eMs,
    @Nullable Double sloTaskMs,
    @Nullable Double sloTokensPerSPerUser,
    @Nullable Double sloAttainment,
    @Nullable Boolean requireVerdict,
    @Nullable String curve,
    @Nullable Double inputWeight,
    @Nullable Double cachedWeight,
    @Nullable Double outputWeight,
    @Default("false") boolean calibrated,
    int version)
    implements FlatEvent, Serializable {
  private static final double MOST_WEIGHT = 1e6;

  public Service {
    LedgerFields.requireWithin("input_weight", inputWeight, 0, MOST_WEIGHT);
    LedgerFields.requireWithin("cached_weight", cachedWeight, 0, MOST_WEIGHT);
    LedgerFields.requireWithin("output_weight", outputWeight, 0, MOST_WEIGHT);
    if (Objects.equals(inputWeight, 0.0) && Objects.equals(outputWeight, 0.0)) {
      throw new BadInputException("input_weight and output_weight are both 0; raise one of them");
    }
  }

  static Service read(Fields fields) {
    try {
      Service service = LedgerFields.readStrictly(Service.class, fields);
      Contract unused = service.criterion();
      return service;
    } catch (BadInputException bad) {
      // Without this line, its calls would quietly be judged by another SLO, or by none.
      throw bad.code() == BadInputException.Code.AMBIGUOUS
          ? bad
          : new BadInputException(BadInputException.Code.BAD_CONTRACT, bad.reason());
    }
  }

  /** Its SLO, as a run's contract would state it. */
  public Contract criterion() {
    return Contract.EMPTY
        .withKnown(ContractKey.SLO_TTFT_MS, sloTtftMs)
        .withKnown(ContractKey.SLO_TPOT_MS, sloTpotMs)
        .withKnown(ContractKey.SLO_E2E_MS, sloE2eMs)
        .withKnown(ContractKey.SLO_TASK_MS, sloTaskMs)
        .withKnown(ContractKey.SLO_TOKENS_PER_S_PER_USER, sloTokensPerSPerUser)
        .withKnown(ContractKey.SLO_ATTAINMENT, sloAttainment)
        .withKnown(ContractKey.REQUIRE_VERDICT, requireVerdict);
  }
}
