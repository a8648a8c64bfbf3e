package dev.joulebook.model.event;

import dev.joulebook.model.contract.Contract;

/**
 * The {@code run} event: some or all keys of a run's contract.
 *
 * @param override outranks the same version without it, as {@code --set} does what a file says
 */
public record RunDeclaration(String run, Contract contract, int version, boolean override)
    implements RunFact {}
