package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.LiveRun;
import dev.joulebook.model.live.LiveCall;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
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
  final KeyedTwoInputStreamOperatorTestHarness<String, LiveRun, HostPower.Answer, Snapshots.Entry>
      join;
  final KeyedTwoInputStreamOperatorTestHarness<Boolean, Snapshots.Entry, HostPower.Gauges, String>
      board;

  final KeyedOneInputStreamOperatorTestHarness<Integer, LiveCall, ServiceJoin.Input> traces;
  final KeyedTwoInputStreamOperatorTestHarness<String, Signal, HostPower.Gauges, ServiceJoin.Input>
      holders;
  final KeyedTwoInputStreamOperatorTestHarness<String, Signal, ServiceJoin.Input, Snapshots.Entry>
      services;

  LiveHarness() throws Exception {
    traces =
        ProcessFunctionTestHarnesses.forKeyedProcessFunction(
            new TraceLoad(), LiveCall::shard, Types.INT);
    holders =
        ProcessFunctionTestHarnesses.forKeyedCoProcessFunction(
            new HostServices(), Signal::subject, HostPower.Gauges::host, Types.STRING);
    services =
        ProcessFunctionTestHarnesses.forKeyedCoProcessFunction(
            new ServiceJoin(), Signal::subject, ServiceJoin.Input::service, Types.STRING);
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
      if (signal.call() != null) {
        traces.processElement(new StreamRecord<>(signal.call()));
      } else if (signal.terms() != null) {
        (signal.terms().service() == null ? holders : services)
            .processElement1(new StreamRecord<>(signal));
      } else if (signal.isOfRun()) {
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
    LiveHarness.<HostPower.Gauges>pass(
        hosts.getOutput(),
        gauges -> {
          board.processElement2(gauges);
          holders.processElement2(gauges);
        });
    traces.processWatermark(time);
    holders.processBothWatermarks(time);
    LiveHarness.<ServiceJoin.Input>pass(traces.getOutput(), services::processElement2);
    LiveHarness.<ServiceJoin.Input>pass(holders.getOutput(), services::processElement2);
    services.processBothWatermarks(time);
    LiveHarness.<Snapshots.Entry>pass(services.getOutput(), board::processElement1);
    join.processBothWatermarks(time);
    LiveHarness.<Snapshots.Entry>pass(join.getOutput(), board::processElement1);
    board.processBothWatermarks(time);
    List<LiveSnapshot> snapshots = new ArrayList<>();
    LiveHarness.<String>pass(
        board.getOutput(), json -> snapshots.add(LiveSnapshot.parse(json.getValue())));
    return snapshots;
  }

  /** Of all operators together. */
  int stateEntriesAndTimers() {
    return Stream.of(runs, join, hosts, board, traces, holders, services)
            .mapToInt(each -> each.numEventTimeTimers())
            .sum()
        + Stream.of(runs, traces).mapToInt(each -> each.numKeyedStateEntries()).sum()
        + Stream.of(join, hosts, board, holders, services)
            .mapToInt(each -> each.numKeyedStateEntries())
            .sum();
  }

  void close() throws Exception {
    IOUtils.closeAll(runs, hosts, join, board, traces, holders, services);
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
