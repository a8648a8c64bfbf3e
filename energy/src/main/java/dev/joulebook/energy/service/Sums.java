package dev.joulebook.energy.service;

import org.jspecify.annotations.Nullable;

import dev.joulebook.model.result.CallSums.Attempts;
import dev.joulebook.model.result.CallSums.InFlight;
import dev.joulebook.model.result.CallSums.Tasks;

/** The counts of {@link CallSums} while they are added up. */
final class Sums {
  Attempts attempts = Attempts.NONE;
  Tasks tasks = Tasks.NONE;
  InFlight inFlight = InFlight.NONE;

  void add(Attempts moreAttempts, Tasks moreTasks, InFlight moreInFlight) {
    attempts = attempts.plus(moreAttempts);
    tasks = tasks.plus(moreTasks);
    inFlight = inFlight.plus(moreInFlight);
  }

  void add(Sums more) {
    add(more.attempts, more.tasks, more.inFlight);
  }

  @Nullable Double good() {
    return attempts.unjudged() > 0 ? null : attempts.good();
  }

  @Nullable Double successful() {
    return tasks.unjudged() > 0 ? null : tasks.successful();
  }

  @Nullable Double usefulTokens() {
    return tasks.unjudged() > 0 || tasks.withoutTokens() > 0 ? null : tasks.usefulTokens();
  }
}
