package dev.joulebook.energy.workload;

import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.live.LiveCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges a call as a task of its own, for live figures, which cannot wait for the rest of a task.
 */
public final class LoneCallJudge {
  private final Criterion criterion;
  private final boolean needsFirstToken;

  public LoneCallJudge(Contract slo) {
    criterion = new Criterion(slo);
    needsFirstToken = slo.has(ContractKey.SLO_TTFT_MS) || slo.has(ContractKey.SLO_TPOT_MS);
  }

  public @Nullable Boolean isUseful(LiveCall call) {
    Request request =
        new Request(
            call.service(),
            "",
            null,
            0,
            null,
            1,
            null,
            Phase.MEASURE,
            call.scheduledAt(),
            call.sentAt(),
            call.firstTokenAt(),
            call.endedAt(),
            null,
            call.outputTokens(),
            call.firstChunkTokens(),
            null,
            null,
            Status.OK,
            null,
            call.passed(),
            null,
            0,
            0);
    if (needsFirstToken && call.firstTokenAt() == null) {
      return null;
    }
    if (criterion.requiresVerdict() && call.passed() == null) {
      return null;
    }
    return criterion.isGood(request) && criterion.isTaskInTime(List.of(request));
  }
}
