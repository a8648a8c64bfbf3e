package dev.joulebook.ingest.meters;

import dev.joulebook.model.event.Boundary;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which boundary an NVIDIA GPU's numbers belong to, whether NVML or DCGM gave them. */
final class NvidiaGpu {
  private NvidiaGpu() {}

  /** On Grace Hopper the energy counter covers the whole module, CPU included. */
  static boolean countsModule(String model) {
    return model.contains("GH200");
  }

  static List<Reading> readings(
      String uuid,
      @Nullable Integer index,
      String model,
      @Nullable Double gpuWatts,
      @Nullable Double moduleWatts,
      @Nullable Double joules) {
    if (!countsModule(model)) {
      return List.of(Reading.of(uuid, Boundary.GPU, gpuWatts, joules).ofGpu(index));
    }
    Reading module = Reading.of(uuid, Boundary.MODULE, moduleWatts, joules).ofGpu(index);
    Reading gpu = Reading.of(uuid, Boundary.GPU, gpuWatts, null).ofGpu(index);
    List<Reading> known = Stream.of(gpu, module).filter(Reading::hasValue).toList();
    return known.isEmpty() ? List.of(module) : known;
  }
}
