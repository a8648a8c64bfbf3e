package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.holders.GpuState;
import java.util.List;

/** Something that can be asked for its meters' readings. One thread uses it. */
interface Device extends AutoCloseable {
  List<Reading> read() throws DeviceException, InterruptedException;

  /** Who held its GPUs at the last reading, and how busy they were. */
  default List<GpuState> gpus() {
    return List.of();
  }

  /** Its GPUs' clocks, temperatures and throttling. Ask once after each reading. */
  default List<GpuGauge> gauges() {
    return List.of();
  }

  /** The meters that are known to be there before any has answered, without values. */
  default List<Reading> expected() {
    return List.of();
  }

  @Override
  default void close() {}
}
