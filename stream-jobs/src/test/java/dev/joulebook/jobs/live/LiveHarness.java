package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.LiveRun;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedTwoInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.ProcessFunctionTestHarnesses;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** The live job's operators in Flink's harnesses, wired as {@link LiveTopology} wires them. */
final class LiveHarness {
  final KeyedOneInputStreamOperatorTestHarness<String, Signal, LiveRun> runs;
  final KeyedTwoInputStreamOperatorTestHarness<String, Signal, HostPower.Query, HostPower.Gauges>
      hosts;
  final KeyedTwoInputStreamOperatorTestHarness<String, LiveRun, HostPower.Answer, RunJoin.Joined>
      join;
  final KeyedTwoInputStreamOperatorTestHarness<Boolean, RunJoin.Joined, HostPower.Gauges, String>
      board;

  LiveHarness() throws Exception {
    runs =
        ProcessFunctionTestHarnesses.forKeyedProcessFunction(
            new RunLoad(), Signal::subject, Types.STRING);
    hosts =
        ProcessFunctionTestHarnesses.forKeyedCoProcessFunction(
            new HostPower(), Signal::subject, HostPower.Query::host, Types.STRING);
    join =
        ProcessFunctionTestHarnesses.forKeyedCoProcessFunction(
            new RunJoin(), LiveRun::name, HostPower.Answer::run, Types.STRING);
    board =
        ProcessFunctionTestHarnesses.forKeyedCoProcessFunction(
            new Snapshots(), run -> true, host -> true, Types.BOOLEAN);
  }

  /** Feeds the signals, then moves the watermark, and returns the snapshots that come of it. */
  List<LiveSnapshot> advance(List<Signal> signals, long untilMs) throws Exception {
    for (Signal signal : signals) {
      if (signal.power() == null) {
        runs.processElement(new StreamRecord<>(signal));
      } else {
        hosts.processElement1(new StreamRecord<>(signal));
      }
    }
    Watermark time = new Watermark(untilMs - 1);
    runs.processWatermark(time);
    LiveHarness.<HostPower.Query>pass(runs.getSideOutput(RunLoad.QUERIES), hosts::processElement2);
    LiveHarness.<LiveRun>pass(runs.getOutput(), join::processElement1);
    hosts.processBothWatermarks(time);
    LiveHarness.<HostPower.Answer>pass(
        hosts.getSideOutput(HostPower.ANSWERS), join::processElement2);
    LiveHarness.<HostPower.Gauges>pass(hosts.getOutput(), board::processElement2);
    join.processBothWatermarks(time);
    LiveHarness.<RunJoin.Joined>pass(join.getOutput(), board::processElement1);
    board.processBothWatermarks(time);
    List<LiveSnapshot> snapshots = new ArrayList<>();
    LiveHarness.<String>pass(
        board.getOutput(), json -> snapshots.add(LiveSnapshot.parse(json.getValue())));
    return snapshots;
  }

  /** Of all operators together. */
  int stateEntriesAndTimers() {
    return runs.numKeyedStateEntries()
        + hosts.numKeyedStateEntries()
        + join.numKeyedStateEntries()
        + board.numKeyedStateEntries()
        + runs.numEventTimeTimers()
        + hosts.numEventTimeTimers()
        + join.numEventTimeTimers()
        + board.numEventTimeTimers();
  }

  void close() throws Exception {
    IOUtils.closeAll(runs, hosts, join, board);
  }

  @SuppressWarnings("unchecked") // A harness keeps records and watermarks in one queue.
  private static <T> void pass(
      @Nullable Queue<?> output, ThrowingConsumer<StreamRecord<T>, Exception> input)
      throws Exception {
    while (output != null && !output.isEmpty()) {
      if (output.remove() instanceof StreamRecord<?> record) {
        input.accept((StreamRecord<T>) record);
      }
    }
  }
}
