package dev.joulebook.jobs;


import java.util.ArrayList;
import org.apache.flink.util.Collector;
import java.util.List;

import org.apache.flink.streaming.api.functions.KeyedProcessFunction;

/**
 * Takes all elements of a key together, in a job that runs in batch mode. Flink sorts such a job's
 * input by key, on disk if need be, and fires a key's timer before the next key begins; so only one
 * key's elements are in memory.
 */
abstract class GroupFunction<I, O> extends KeyedProcessFunction<String, I, O> {
  private static final long serialVersionUID = 1L;
  private final List<I> group = new ArrayList<>();

  abstract void finishGroup(List<I> elements, Collector<O> out);

  @Override
  public void processElement(I element, Context context, Collector<O> out) {
    if (group.isEmpty()) {
      context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
    }
    group.add(element);
  }

  @Override
  public void onTimer(long end, OnTimerContext context, Collector<O> out) {
    finishGroup(group, out);
    group.clear();
  }
}
