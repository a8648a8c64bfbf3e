package dev.joulebook.warehouse.decisions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.query.MemoryWarehouse;
import java.util.List;
import org.junit.jupiter.api.Test;

class ParamsStepsTest {
  @Test
  void paramsTellPointsApartAndServeAsKeys() {
    try (MemoryWarehouse warehouse = new MemoryWarehouse()) {
      for (int size : List.of(16, 2)) {
        warehouse.addTotals(
            "r" + size,
            "'curve':'c','model':'m','concurrency':8,'params':{'kv.blocks':%d,'model':'other'}"
                .formatted(size),
            "'duration_s':10,'attempts':5,'ok_requests':5,'output_tokens':50");
      }

      assertThat(warehouse.lines("SELECT params['kv.blocks'] FROM runs ORDER BY run"))
          .containsExactly("16", "2");
      assertThat(warehouse.lines("SELECT point, model, repetitions FROM curves ORDER BY point"))
          .containsExactly(
              "concurrency 8, kv.blocks 16, params.model other | m | 1",
              "concurrency 8, kv.blocks 2, params.model other | m | 1");
      assertThat(warehouse.lines("SELECT point FROM curve_points('c', axis := 'kv.blocks')"))
          .containsExactly("kv.blocks 2", "kv.blocks 16");
      assertThat(
              warehouse.lines(
                  "SELECT runs FROM curve_points({'kv.blocks': 2, 'params.model': 'oth*'})"))
          .containsExactly("[r2]");
    }
  }
}
