package dev.joulebook.model.result;

/** Where an energy figure came from. */
public enum EnergyMethod {
  COUNTER,
  POWER,
  MIXED,
  DERIVED
}
