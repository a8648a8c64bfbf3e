package dev.joulebook.model.event;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.StoredRow;

/**
 * A run's result as it stood when the events behind it were pruned. It takes their place.
 *
 * @param json the stored row
 */
public record Frozen(String run, String json, int version) implements RunFact {
  static Frozen read(String run, Fields fields, int version) {
    Frozen frozen = new Frozen(run, fields.required("result", fields::text), version);
    // Refused here, or it would fail every attempt to settle its run.
    RunResult result = frozen.result();
    Contract.fromJson(result.contract());
    if (result.point() == null) {
      throw fields.wrong("result", "a result with figures");
    }
    return frozen;
  }

  public RunResult result() {
    return StoredRow.read(RunResult.class, Json.readObject(json));
  }
}
