package dev.joulebook.model.event;

/** A grader's word on a task. */
public record Verdict(String run, String task, boolean passed, int version) implements RunFact {}
