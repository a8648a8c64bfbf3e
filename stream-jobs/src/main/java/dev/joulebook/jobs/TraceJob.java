package dev.joulebook.jobs;

import dev.joulebook.energy.service.TraceCalls;
import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.table.RowSelection;
import dev.joulebook.model.table.Table;
import dev.joulebook.model.table.TraceOrder;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** The part of the settle job that shuffles spans by trace, to count each call once. */
public final class TraceJob {
  /** A span, and whether it is to be settled or is only a relative. */
  public record Member(Span span, boolean wanted) {}

  private TraceJob() {}

  public static JobGraph of(TraceOrder order, StorageFolder staging, int parallelism) {
    StreamExecutionEnvironment environment = Jobs.batch(parallelism);
    environment
        .fromSequence(0, order.spans().size() - 1L)
        .name("files")
        .uid("trace-files")
        .flatMap(new Spans(order.spans(), staging))
        .name("spans")
        .uid("trace-spans")
        .keyBy(member -> member.span().trace(), Types.STRING)
        .process(new Calls(order.revision()))
        .name("calls")
        .uid("trace-calls")
        .sinkTo(new ParquetSink<>(staging, new Rows()))
        .name("results")
        .uid("trace-results");
    return Jobs.graph(environment, "joulebook-settle-traces");
  }

  private static final class Spans extends RichFlatMapFunction<Long, Member> {
    private static final long serialVersionUID = 1L;
    private final SelectedRows rows;

    Spans(List<RowSelection> selections, StorageFolder staging) {
      rows = new SelectedRows(selections, staging);
    }

    @Override
    public void flatMap(Long number, Collector<Member> members) throws IOException {
      rows.read(
          number,
          Span.class,
          (span, marked) -> members.collect(new Member(span, marked.test(TraceOrder.WANTED))));
    }
  }

  private static final class Calls extends GroupFunction<Member, Call> {
    private static final long serialVersionUID = 1L;
    private final int revision;

    Calls(int revision) {
      this.revision = revision;
    }

    @Override
    void finishGroup(List<Member> trace, Collector<Call> calls) {
      Set<String> wanted = new HashSet<>();
      List<Span> spans = new ArrayList<>();
      for (Member member : trace) {
        spans.add(member.span());
        if (member.wanted()) {
          wanted.add(member.span().id());
        }
      }
      TraceCalls.each(
          spans,
          revision,
          (span, call) -> {
            if (wanted.contains(span.id())) {
              calls.collect(call);
            }
          });
    }
  }

  private static final class Rows implements TableFiles.Router<Call> {
    private static final long serialVersionUID = 1L;
    private final DatedFolders folders = DatedFolders.daily(Table.TRACED_CALLS);

    @Override
    public String folder(Call call) {
      return folders.at(call.endedAt());
    }

    @Override
    public Record record(Call call) {
      return call;
    }
  }
}
