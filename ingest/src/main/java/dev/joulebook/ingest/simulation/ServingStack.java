package dev.joulebook.ingest.simulation;

/**
 * The speed and appetite of one simulated stack.
 *
 * @param stepMs a decode step with an empty batch
 * @param mostBatch requests beyond this many wait in a queue
 * @param failureRate the share of attempts that break off mid-answer
 */
record ServingStack(
    String name,
    String engine,
    double stepMs,
    double stepMsPerRequest,
    double prefillMsPerToken,
    int mostBatch,
    double failureRate) {}
