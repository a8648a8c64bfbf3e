package dev.joulebook.ingest.meters;

import com.sun.jna.Library;
import com.sun.jna.Pointer;

/** The NVML calls in use. Each returns an {@code nvmlReturn_t}, and writes its result to memory. */
@SuppressWarnings("IdentifierName") // The names are NVML's symbols.
interface NvmlLibrary extends Library {
  int SUCCESS = 0;
  int NOT_SUPPORTED = 3;

  int nvmlInit_v2();

  int nvmlShutdown();

  String nvmlErrorString(int result);

  int nvmlDeviceGetCount_v2(Pointer count);

  int nvmlDeviceGetHandleByIndex_v2(int index, Pointer device);

  int nvmlDeviceGetUUID(Pointer device, Pointer text, int length);

  int nvmlDeviceGetName(Pointer device, Pointer text, int length);

  int nvmlDeviceGetPowerUsage(Pointer device, Pointer milliwatts);

  int nvmlDeviceGetTotalEnergyConsumption(Pointer device, Pointer millijoules);

  int nvmlDeviceGetUtilizationRates(Pointer device, Pointer percents);

  int nvmlDeviceGetClockInfo(Pointer device, int clock, Pointer megahertz);

  int nvmlDeviceGetTemperature(Pointer device, int sensor, Pointer celsius);

  int nvmlDeviceGetCurrentClocksEventReasons(Pointer device, Pointer reasons);

  /** The name of the call above in older drivers. */
  int nvmlDeviceGetCurrentClocksThrottleReasons(Pointer device, Pointer reasons);

  int nvmlDeviceGetFieldValues(Pointer device, int count, Pointer values);
}
