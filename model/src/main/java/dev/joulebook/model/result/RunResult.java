package dev.joulebook.model.result;

import dev.joulebook.model.table.ColumnName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One revision of one run, stored as one nested row so that it appears whole or not at all.
 *
 * @param revision from 1; 0 marks the placeholder of a run that is still going
 * @param contract the effective contract, as JSON
 * @param point null where figures are withheld
 * @param powerReach the readings that could change this result; null if none could
 * @param billedInputTokens with the next, the tokens of every attempt, which repricing needs once
 *     requests are pruned
 * @param shareBlocks which stored shares of its requests are this revision's
 */
public record RunResult(
    String run,
    int revision,
    long sequence,
    RunState state,
    String inputDigest,
    int algorithm,
    String contract,
    @Nullable OperatingPoint point,
    List<BoundaryEnergy> energy,
    List<MeterEnergy> meters,
    @Nullable Cost cost,
    List<Flag> flags,
    List<FigureCheck> reported,
    List<TimelineBucket> timeline,
    @Nullable PowerReach powerReach,
    List<ClassPoint> classes,
    List<EnergyUse> energyUses,
    @Nullable Long billedInputTokens,
    @Nullable Long billedOutputTokens,
    List<ShareBlock> shareBlocks,
    @ColumnName("gauge_summaries") List<GaugeSummary> gauges) {
  /** Goes up whenever the same inputs would give another result. */
  public static final int ALGORITHM = 3;

  public RunResult(
      String run,
      int revision,
      long sequence,
      RunState state,
      String inputDigest,
      int algorithm,
      String contract,
      @Nullable OperatingPoint point,
      List<BoundaryEnergy> energy,
      List<MeterEnergy> meters,
      @Nullable Cost cost,
      List<Flag> flags,
      List<FigureCheck> reported,
      List<TimelineBucket> timeline,
      @Nullable PowerReach powerReach,
      List<ClassPoint> classes,
      List<EnergyUse> energyUses,
      @Nullable Long billedInputTokens,
      @Nullable Long billedOutputTokens) {
    this(
        run,
        revision,
        sequence,
        state,
        inputDigest,
        algorithm,
        contract,
        point,
        energy,
        meters,
        cost,
        flags,
        reported,
        timeline,
        powerReach,
        classes,
        energyUses,
        billedInputTokens,
        billedOutputTokens,
        List.of());
  }

  public RunResult(
      String run,
      int revision,
      long sequence,
      RunState state,
      String inputDigest,
      int algorithm,
      String contract,
      @Nullable OperatingPoint point,
      List<BoundaryEnergy> energy,
      List<MeterEnergy> meters,
      @Nullable Cost cost,
      List<Flag> flags,
      List<FigureCheck> reported,
      List<TimelineBucket> timeline,
      @Nullable PowerReach powerReach,
      List<ClassPoint> classes,
      List<EnergyUse> energyUses,
      @Nullable Long billedInputTokens,
      @Nullable Long billedOutputTokens,
      List<ShareBlock> shareBlocks) {
    this(
        run,
        revision,
        sequence,
        state,
        inputDigest,
        algorithm,
        contract,
        point,
        energy,
        meters,
        cost,
        flags,
        reported,
        timeline,
        powerReach,
        classes,
        energyUses,
        billedInputTokens,
        billedOutputTokens,
        shareBlocks,
        List.of());
  }

  public RunResult withShareBlocks(List<ShareBlock> blocks) {
    return new RunResult(
        run,
        revision,
        sequence,
        state,
        inputDigest,
        algorithm,
        contract,
        point,
        energy,
        meters,
        cost,
        flags,
        reported,
        timeline,
        powerReach,
        classes,
        energyUses,
        billedInputTokens,
        billedOutputTokens,
        blocks,
        gauges);
  }
}
