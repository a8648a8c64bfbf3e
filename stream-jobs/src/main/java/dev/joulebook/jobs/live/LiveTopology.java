package dev.joulebook.jobs.live;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.live.LiveRun;
import dev.joulebook.model.live.LiveCall;
import dev.joulebook.model.live.Signal;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The live job between its source and its sink. */
public final class LiveTopology {
  private LiveTopology() {}

  /**
   * A snapshot for each window, as JSON. The signals need watermarks, but no timestamps.
   *
   * @param contracts further signals, all of which describe runs
   */
  public static DataStream<String> snapshots(
      DataStream<Signal> signals, List<DataStream<Signal>> contracts) {
    DataStream<Signal> ofRuns = signals.filter(Signal::isOfRun).name("of runs").uid("live-of-runs");
    for (DataStream<Signal> more : contracts) {
      ofRuns = ofRuns.union(more);
    }
    SingleOutputStreamOperator<LiveRun> runs =
        ofRuns.keyBy(Signal::subject).process(new RunLoad()).name("runs").uid("live-runs");
    SingleOutputStreamOperator<HostPower.Gauges> hosts =
        signals
            .filter(signal -> signal.power() != null)
            .name("of hosts")
            .uid("live-of-hosts")
            .connect(runs.getSideOutput(RunLoad.QUERIES))
            .keyBy(Signal::subject, HostPower.Query::host)
            .process(new HostPower())
            .name("hosts")
            .uid("live-hosts");
    return runs.connect(hosts.getSideOutput(HostPower.ANSWERS))
        .keyBy(LiveRun::name, HostPower.Answer::run)
        .process(new RunJoin())
        .name("join")
        .uid("live-join")
        .union(services(signals, hosts))
        .connect(hosts)
        .keyBy(run -> true, host -> true)
        .process(new Snapshots())
        .name("snapshots")
        .uid("live-board")
        .setParallelism(1);
  }

  private static DataStream<Snapshots.Entry> services(
      DataStream<Signal> signals, DataStream<HostPower.Gauges> hosts) {
    DataStream<ServiceJoin.Input> calls =
        signals
            .filter(signal -> signal.call() != null)
            .name("of traces")
            .uid("live-of-traces")
            .map(signal -> requireNonNull(signal.call()), TypeInformation.of(LiveCall.class))
            .name("spans")
            .uid("live-spans")
            .keyBy(LiveCall::shard)
            .process(new TraceLoad())
            .name("traces")
            .uid("live-traces");
    DataStream<ServiceJoin.Input> power =
        signals
            .filter(signal -> signal.terms() != null && signal.terms().machine() != null)
            .name("of holders")
            .uid("live-of-holders")
            .connect(hosts)
            .keyBy(Signal::subject, HostPower.Gauges::host)
            .process(new HostServices())
            .name("holders")
            .uid("live-holders");
    return signals
        .filter(signal -> signal.terms() != null && signal.terms().service() != null)
        .name("of services")
        .uid("live-of-services")
        .connect(calls.union(power))
        .keyBy(Signal::subject, ServiceJoin.Input::service)
        .process(new ServiceJoin())
        .name("services")
        .uid("live-services");
  }
}
