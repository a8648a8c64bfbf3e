package dev.joulebook.jobs;

import dev.joulebook.energy.service.Cohort;
import dev.joulebook.energy.service.CohortParts;
import dev.joulebook.energy.service.SliceCohorts;
import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.jobs.parquet.RecordFileReader;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.table.CohortOrder;
import dev.joulebook.model.table.RowSelection;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * The part of the settle job that judges calls. It shuffles them by task, and their sums by service
 * and minute. A call that is a task by itself is added up where it is read. An order in slices
 * needs no shuffle.
 */
public final class CohortJob {
  /** Calls of one task; {@code verdict} is null unless one of them has a verdict. */
  public record Graded(List<Call> calls, @Nullable Boolean verdict) {}

  private static final String NAME = "joulebook-settle-calls";
  private static final OutputTag<Graded> SHARED =
      new OutputTag<>("shared", TypeInformation.of(Graded.class));

  private CohortJob() {}

  public static JobGraph of(CohortOrder order, StorageFolder staging, int parallelism) {
    if (!order.slices().isEmpty()) {
      return SettleJob.graph(
          NAME,
          CallSums.class,
          new Slices(order, staging),
          new ParquetSink<>(staging, new Rows()),
          parallelism);
    }
    StreamExecutionEnvironment environment = Jobs.batch(parallelism);
    TypeInformation<CallSums> sums = TypeInformation.of(CallSums.class);
    // The number after the last file's stands for the empty parts.
    SingleOutputStreamOperator<CallSums> alone =
        environment
            .fromSequence(0, order.calls().size())
            .name("files")
            .uid("cohort-files")
            .transform("calls", sums, new Files(order, staging))
            .uid("cohort-calls");
    DataStream<CallSums> parts = alone;
    if (order.calls().stream().anyMatch(file -> file.marksAny(CohortOrder.SHARED))) {
      parts =
          parts.union(
              alone
                  .getSideOutput(SHARED)
                  .keyBy(
                      each -> each.calls().get(0).service() + '\0' + each.calls().get(0).taskOrId(),
                      Types.STRING)
                  .process(new Gather())
                  .name("tasks")
                  .uid("cohort-tasks")
                  .transform("judge", sums, new Tasks(order))
                  .uid("cohort-judge"));
    }
    parts
        // Flink sorts by key; with the time first, an hour's rows lie in few row groups.
        .keyBy(part -> part.cohort() + "\0" + part.service(), Types.STRING)
        .process(new Merge())
        .name("minutes")
        .uid("cohort-minutes")
        .sinkTo(new ParquetSink<>(staging, new Rows()))
        .name("results")
        .uid("cohort-results");
    return Jobs.graph(environment, NAME);
  }

  private static @Nullable Boolean verdict(IntPredicate marked) {
    return marked.test(CohortOrder.FAILED)
        ? Boolean.FALSE
        : marked.test(CohortOrder.PASSED) ? Boolean.TRUE : null;
  }

  private static final class Slices extends SettleJob.OrderFunction<CohortOrder.Slice, CallSums> {
    private static final long serialVersionUID = 1L;
    private static final long BYTES_A_SLICE = 100 << 20;

    /** These only tell calls apart, which a task of one call does not need. */
    private static final Map<String, Object> UNREAD = Map.of("id", "", "fingerprint", 0L);

    private final CohortOrder order;

    Slices(CohortOrder order, StorageFolder staging) {
      super(order.slices(), staging);
      this.order = order;
    }

    @Override
    List<String> files(CohortOrder.Slice slice) {
      return order.calls().stream()
          .map(RowSelection::file)
          .filter(slice.stretches()::containsKey)
          .toList();
    }

    @Override
    void settle(CohortOrder.Slice slice, OrderExecutor executor, Collector<CallSums> rows)
        throws InterruptedException {
      try (MemoryBudget.Lease unused = executor.memory().lease(BYTES_A_SLICE)) {
        SliceCohorts cohorts = new SliceCohorts(order, slice);
        RecordFileReader<Call> reader =
            new RecordFileReader<>(Call.class, UNREAD, executor.opened());
        for (RowSelection file : order.calls()) {
          CohortOrder.Stretch stretch = slice.stretches().get(file.file());
          if (stretch != null) {
            reader.read(
                file.file(),
                file.rowsBetween(stretch.from(), stretch.to()),
                (call, position) ->
                    cohorts.add(call, verdict(mark -> file.isMarked(mark, position))));
          }
        }
        cohorts.finish(rows::collect);
      }
    }
  }

  /** Adds tasks up before the shuffle, as a combiner does. */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private abstract static class Combiner<I> extends AbstractStreamOperator<CallSums>
      implements OneInputStreamOperator<I, CallSums>, BoundedOneInput {
    private static final long serialVersionUID = 1L;
    private final CohortOrder order;
    transient CohortParts parts;

    Combiner(CohortOrder order) {
      this.order = order;
    }

    @Override
    public void open() throws Exception {
      super.open();
      parts = new CohortParts(order);
    }

    void emit(CallSums part) {
      output.collect(new StreamRecord<>(part));
    }

    @Override
    public void endInput() {
      parts.flush(this::emit);
    }
  }

  private static final class Files extends Combiner<Long> {
    private static final long serialVersionUID = 1L;
    private final SelectedRows rows;

    Files(CohortOrder order, StorageFolder staging) {
      super(order);
      rows = new SelectedRows(order.calls(), staging);
    }

    @Override
    public void processElement(StreamRecord<Long> number) throws IOException {
      if (number.getValue() == rows.selections().size()) {
        parts.addEmpty(this::emit);
        return;
      }
      rows.read(
          number.getValue(),
          Call.class,
          (call, marked) -> {
            Boolean verdict = verdict(marked);
            if (marked.test(CohortOrder.SHARED)) {
              output.collect(SHARED, new StreamRecord<>(new Graded(List.of(call), verdict)));
            } else {
              parts.add(List.of(call), verdict, this::emit);
            }
          });
    }
  }

  private static final class Gather extends GroupFunction<Graded, Graded> {
    private static final long serialVersionUID = 1L;

    /** Of two verdicts "false" wins: a doubt is not a success. */
    @Override
    void finishGroup(List<Graded> members, Collector<Graded> tasks) {
      tasks.collect(
          new Graded(
              members.stream().flatMap(each -> each.calls().stream()).toList(),
              members.stream()
                  .map(Graded::verdict)
                  .filter(Objects::nonNull)
                  .reduce(Boolean::logicalAnd)
                  .orElse(null)));
    }
  }

  private static final class Tasks extends Combiner<Graded> {
    private static final long serialVersionUID = 1L;

    Tasks(CohortOrder order) {
      super(order);
    }

    @Override
    public void processElement(StreamRecord<Graded> task) {
      parts.add(task.getValue().calls(), task.getValue().verdict(), this::emit);
    }
  }

  private static final class Merge extends GroupFunction<CallSums, CallSums> {
    private static final long serialVersionUID = 1L;

    @Override
    void finishGroup(List<CallSums> parts, Collector<CallSums> rows) {
      CallSums first = parts.get(0);
      Cohort cohort = new Cohort(first.service(), first.cohort());
      parts.forEach(cohort::add);
      cohort.rows(first.revision(), first.sequence()).forEach(rows::collect);
    }
  }

  /** A folder a month, as for host-hours. */
  private static final class Rows implements TableFiles.Router<CallSums> {
    private static final long serialVersionUID = 1L;

    private final DatedFolders folders = DatedFolders.monthly(Table.CALL_SUMS);

    @Override
    public String folder(CallSums row) {
      return folders.at(row.cohort());
    }

    @Override
    public Record record(CallSums row) {
      return row;
    }
  }
}
