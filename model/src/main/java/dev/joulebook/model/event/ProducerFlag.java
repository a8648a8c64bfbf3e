package dev.joulebook.model.event;

/** A caveat that only the producer could know of; it joins the run's flags. */
public record ProducerFlag(String run, String code, String message, int version)
    implements RunFact {}
