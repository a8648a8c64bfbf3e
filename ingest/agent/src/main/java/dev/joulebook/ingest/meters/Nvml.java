package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Gauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * NVIDIA GPUs through the driver's library. NVML lists physical GPUs only, so one that is split
 * into MIG slices is read once. After any failure the library is started afresh, which is what a
 * driver reload needs; meanwhile the other GPUs are still read.
 */
final class Nvml implements Device {
  static final String LIBRARY = "libnvidia-ml.so.1";

  private static final long RESTART_PAUSE = 5 * Times.SECOND;
  private static final int TEXT_BYTES = 96;
  private static final int INSTANT_POWER_FIELD = 186;
  private static final int GPU_SCOPE = 0;
  private static final int MODULE_SCOPE = 1;
  private static final int SM_CLOCK = 1;
  private static final int DIE_SENSOR = 0;

  // Offsets in nvmlFieldValue_t.
  private static final int SCOPE_ID = 4;
  private static final int VALUE_TYPE = 24;
  private static final int FIELD_RETURN = 28;
  private static final int VALUE = 32;

  private record Gpu(Pointer handle, int index, String uuid, String model) {}

  private final String path;
  private final LongSupplier nanoClock;
  private final List<Gpu> gpus = new ArrayList<>();
  private @Nullable NvmlLibrary library;
  private @Nullable Memory memory;
  private boolean started;
  private boolean troubled;
  private long startedAt;
  private @Nullable Long utilizationReadAt;
  private @Nullable Long gaugesReadAt;
  private final Set<String> absentCalls = new HashSet<>();

  Nvml(String path, LongSupplier nanoClock) {
    this.path = path;
    this.nanoClock = nanoClock;
  }

  @Override
  public List<Reading> read() throws DeviceException {
    if (!started || (troubled && nanoClock.getAsLong() - startedAt >= RESTART_PAUSE)) {
      restart();
    }
    List<Reading> readings = new ArrayList<>();
    for (Gpu gpu : gpus) {
      Double watts = instantWatts(gpu, GPU_SCOPE);
      if (watts == null && succeeded(nvml().nvmlDeviceGetPowerUsage(gpu.handle(), out()))) {
        watts = Integer.toUnsignedLong(out().getInt(0)) / 1e3;
      }
      Double moduleWatts =
          NvidiaGpu.countsModule(gpu.model()) ? instantWatts(gpu, MODULE_SCOPE) : null;
      boolean counted = succeeded(nvml().nvmlDeviceGetTotalEnergyConsumption(gpu.handle(), out()));
      readings.addAll(
          NvidiaGpu.readings(
              gpu.uuid(),
              gpu.index(),
              gpu.model(),
              watts,
              moduleWatts,
              counted ? out().getLong(0) / 1e3 : null));
    }
    return readings;
  }

  /** Once a second at most, which is as often as some GPUs renew it. One in MIG mode has none. */
  @Override
  public List<GpuState> gpus() {
    long now = nanoClock.getAsLong();
    if (utilizationReadAt != null && now - utilizationReadAt < Times.SECOND) {
      return List.of();
    }
    utilizationReadAt = now;
    List<GpuState> states = new ArrayList<>();
    for (Gpu gpu : gpus) {
      // A failure here is no reason to start the library afresh, and so miss readings of power.
      if (nvml().nvmlDeviceGetUtilizationRates(gpu.handle(), out()) == NvmlLibrary.SUCCESS
          && Integer.toUnsignedLong(out().getInt(0)) <= 100) {
        states.add(new GpuState(gpu.uuid(), List.of(), out().getInt(0) / 100.0));
      }
    }
    return states;
  }

  /** Once a second at most, so that the calls delay few readings of power. */
  @Override
  public List<GpuGauge> gauges() {
    long now = nanoClock.getAsLong();
    if (gaugesReadAt != null && now - gaugesReadAt < Times.SECOND) {
      return List.of();
    }
    gaugesReadAt = now;
    List<GpuGauge> gauges = new ArrayList<>();
    for (Gpu gpu : gpus) {
      Pointer handle = gpu.handle();
      if (offers("clock", () -> nvml().nvmlDeviceGetClockInfo(handle, SM_CLOCK, out()))) {
        GpuGauge.of(gpu.uuid(), Gauge.SM_CLOCK_MHZ, out().getInt(0)).ifPresent(gauges::add);
      }
      if (offers("temperature", () -> nvml().nvmlDeviceGetTemperature(handle, DIE_SENSOR, out()))) {
        GpuGauge.of(gpu.uuid(), Gauge.TEMPERATURE_C, out().getInt(0)).ifPresent(gauges::add);
      }
      if (offers(
              "event reasons", () -> nvml().nvmlDeviceGetCurrentClocksEventReasons(handle, out()))
          || offers(
              "throttle reasons",
              () -> nvml().nvmlDeviceGetCurrentClocksThrottleReasons(handle, out()))) {
        GpuGauge.of(gpu.uuid(), Gauge.THROTTLED, GpuGauge.throttled((double) out().getLong(0)))
            .ifPresent(gauges::add);
      }
    }
    return gauges;
  }

  /** Whether a call succeeds. One that this driver lacks is not looked for again. */
  private boolean offers(String name, IntSupplier call) {
    try {
      return !absentCalls.contains(name) && call.getAsInt() == NvmlLibrary.SUCCESS;
    } catch (UnsatisfiedLinkError absent) {
      absentCalls.add(name);
      return false;
    }
  }

  @Override
  public void close() {
    if (started) {
      started = false;
      nvml().nvmlShutdown();
    }
  }

  private void restart() throws DeviceException {
    close();
    load();
    gpus.clear();
    troubled = false;
    startedAt = nanoClock.getAsLong();
    int result = nvml().nvmlInit_v2();
    if (result != NvmlLibrary.SUCCESS) {
      throw unavailable(
          "the NVIDIA driver does not answer ("
              + nvml().nvmlErrorString(result)
              + "); check nvidia-smi");
    }
    started = true;
    int count = succeeded(nvml().nvmlDeviceGetCount_v2(out())) ? out().getInt(0) : 0;
    for (int index = 0; index < count; index++) {
      if (succeeded(nvml().nvmlDeviceGetHandleByIndex_v2(index, out()))) {
        Pointer handle = out().getPointer(0);
        String model =
            succeeded(nvml().nvmlDeviceGetName(handle, out(), TEXT_BYTES))
                ? out().getString(0)
                : "";
        if (succeeded(nvml().nvmlDeviceGetUUID(handle, out(), TEXT_BYTES))) {
          gpus.add(new Gpu(handle, index, out().getString(0), model));
        }
      }
    }
    if (gpus.isEmpty()) {
      close();
      throw unavailable("the NVIDIA driver shows no GPU; check nvidia-smi");
    }
  }

  private void load() throws DeviceException {
    try {
      if (library == null) {
        library = Native.load(path, NvmlLibrary.class);
        memory = new Memory(TEXT_BYTES);
      }
    } catch (LinkageError absent) {
      throw unavailable(
          "no NVIDIA driver ("
              + path
              + " cannot be loaded); install it, or read the GPUs with --dcgm URL");
    }
  }

  /** Null where the GPU or its driver does not offer the field. */
  private @Nullable Double instantWatts(Gpu gpu, int scope) {
    Memory field = out();
    field.clear();
    field.setInt(0, INSTANT_POWER_FIELD);
    field.setInt(SCOPE_ID, scope);
    // The call can succeed while the field fails.
    if (nvml().nvmlDeviceGetFieldValues(gpu.handle(), 1, field) != NvmlLibrary.SUCCESS
        || field.getInt(FIELD_RETURN) != NvmlLibrary.SUCCESS) {
      return null;
    }
    return switch (field.getInt(VALUE_TYPE)) {
      case 0 -> field.getDouble(VALUE) / 1e3;
      case 1 -> Integer.toUnsignedLong(field.getInt(VALUE)) / 1e3;
      case 2, 3, 4 -> field.getLong(VALUE) / 1e3;
      case 5 -> field.getInt(VALUE) / 1e3;
      default -> null;
    };
  }

  private boolean succeeded(int result) {
    troubled |= result != NvmlLibrary.SUCCESS && result != NvmlLibrary.NOT_SUPPORTED;
    return result == NvmlLibrary.SUCCESS;
  }

  private NvmlLibrary nvml() {
    return requireNonNull(library);
  }

  private Memory out() {
    return requireNonNull(memory);
  }

  private static DeviceException unavailable(String message) {
    return new DeviceException(message, Duration.ofNanos(RESTART_PAUSE));
  }
}
