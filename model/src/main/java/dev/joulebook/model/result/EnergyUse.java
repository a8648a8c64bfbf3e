package dev.joulebook.model.result;

/** The part of a run's energy at one boundary that is allocated to one kind of work. */
public record EnergyUse(String boundary, WorkOutcome outcome, long requests, double energyWh) {}
