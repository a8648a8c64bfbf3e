/*
 * A stand-in for libnvidia-ml, compiled against NVIDIA's own header so that every signature and
 * structure is the real one. GPU 0 lacks instant power, GPU 1 lacks it and energy and utilization too,
 * GPU 2 is a Grace Hopper, and the rest have everything. Counters grow with the clock.
 */
#include <nvml.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { GPUS = 8 };

/* Set by tests. */
int stand_in_lost_gpu = -1;
int stand_in_driver_loaded = 1;
int stand_in_driver_generation = 0;

static int initialised_generation = -1;

static int index_of(nvmlDevice_t device) { return (int)((uintptr_t)device & 0xff); }

static nvmlReturn_t state(nvmlDevice_t device) {
  if (initialised_generation != stand_in_driver_generation) return NVML_ERROR_UNINITIALIZED;
  if ((uintptr_t)device >> 40 != (uintptr_t)stand_in_driver_generation + 1) return NVML_ERROR_INVALID_ARGUMENT;
  return index_of(device) == stand_in_lost_gpu ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void) {
  if (!stand_in_driver_loaded) return NVML_ERROR_DRIVER_NOT_LOADED;
  initialised_generation = stand_in_driver_generation;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void) {
  initialised_generation = -1;
  return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result) {
  return result == NVML_ERROR_DRIVER_NOT_LOADED ? "Driver Not Loaded" : "Unknown Error";
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count) {
  *count = GPUS;
  return NVML_SUCCESS;
}

/* Handles need all 64 bits, and do not outlive the driver. */
nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device) {
  *device = (nvmlDevice_t)(((uintptr_t)stand_in_driver_generation + 1) << 40 | index);
  return state(*device);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned int length) {
  if (length < NVML_DEVICE_UUID_V2_BUFFER_SIZE) return NVML_ERROR_INSUFFICIENT_SIZE;
  snprintf(uuid, length, "GPU-00000000-0000-0000-0000-%012d", index_of(device));
  return state(device);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned int length) {
  if (length < NVML_DEVICE_NAME_V2_BUFFER_SIZE) return NVML_ERROR_INSUFFICIENT_SIZE;
  snprintf(name, length, "%s", index_of(device) == 2 ? "NVIDIA GH200 480GB" : "NVIDIA H100");
  return state(device);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned int *power) {
  *power = 200500;
  return state(device);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  *energy = 5000000000000ULL + (now.tv_sec * 1000ULL + now.tv_nsec / 1000000) * 300;
  return index_of(device) == 1 && state(device) == NVML_SUCCESS ? NVML_ERROR_NOT_SUPPORTED : state(device);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization) {
  utilization->gpu = 10 * index_of(device);
  utilization->memory = 99;
  return index_of(device) == 1 && state(device) == NVML_SUCCESS ? NVML_ERROR_NOT_SUPPORTED : state(device);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned int *clock) {
  *clock = type == NVML_CLOCK_SM ? 1980 - 100 * index_of(device) : 2619;
  return state(device);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned int *celsius) {
  *celsius = 60 + index_of(device);
  return sensor != NVML_TEMPERATURE_GPU || index_of(device) == 1 ? NVML_ERROR_NOT_SUPPORTED : state(device);
}

/* As in an older driver, the call has only its old name. */
nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long *reasons) {
  const unsigned long long all[GPUS] = {
      nvmlClocksEventReasonNone,          nvmlClocksEventReasonGpuIdle,
      nvmlClocksEventReasonSyncBoost,     nvmlClocksEventReasonSwPowerCap,
      nvmlClocksThrottleReasonHwSlowdown, nvmlClocksEventReasonSwThermalSlowdown,
      nvmlClocksThrottleReasonHwThermalSlowdown, nvmlClocksThrottleReasonHwPowerBrakeSlowdown};
  *reasons = all[index_of(device)];
  return state(device);
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values) {
  for (nvmlFieldValue_t *field = values; field < values + count; field++) {
    int offered = field->fieldId == NVML_FI_DEV_POWER_INSTANT && index_of(device) > 1;
    field->timestamp = field->latencyUsec = -1;
    field->nvmlReturn = offered ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    field->value.ullVal = ~0ULL;
    field->value.uiVal = field->scopeId == NVML_POWER_SCOPE_MODULE ? 450250 : 300250;
  }
  return state(device);
}
