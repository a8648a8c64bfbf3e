package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.OperatorStateHandle;

/**
 * A checkpoint or savepoint of the archive job of formats 1 and 2, which kept its offsets only
 * there and wrote through Flink's file sink.
 *
 * @param offsets by partition, the first that its files do not cover
 * @param pendingFiles the names of the files that are whole, and may not have been renamed yet
 */
public record FileSinkCheckpoint(Map<Integer, Long> offsets, Set<String> pendingFiles) {
  public static final String METADATA = "_metadata";

  private static final Pattern PENDING_FILE =
      Pattern.compile("\\.part-[\\w-]+\\.parquet\\.inprogress\\.[0-9a-f-]{36}");

  /** Empty for one of a later job, whose offsets say nothing of what was committed. */
  public static Optional<FileSinkCheckpoint> read(Path folder, String topic) throws IOException {
    Map<Integer, Long> offsets = new TreeMap<>();
    Set<String> pending = new HashSet<>();
    boolean hasFileSink = false;
    for (OperatorStateHandle state : states(folder)) {
      byte[] bytes;
      try (FSDataInputStream stream = state.openInputStream()) {
        bytes = stream.readAllBytes();
      }
      Map<String, OperatorStateHandle.StateMetaInfo> lists = state.getStateNameToPartitionOffsets();
      if (lists.containsKey("streaming_committer_raw_states")) {
        hasFileSink = true;
        // Flink's own reader would want the paths to be those of the machine that wrote them.
        PENDING_FILE
            .matcher(new String(bytes, ISO_8859_1))
            .results()
            .forEach(name -> pending.add(name.group()));
      }
      OperatorStateHandle.StateMetaInfo splits = lists.get("SourceReaderState");
      for (long at : splits == null ? new long[0] : splits.getOffsets()) {
        KafkaPartitionSplit split = splitAt(bytes, (int) at);
        // Negative offsets stand for a partition's start.
        if (split.getTopic().equals(topic) && split.getStartingOffset() >= 0) {
          offsets.put(split.getPartition(), split.getStartingOffset());
        }
      }
    }
    return hasFileSink ? Optional.of(new FileSinkCheckpoint(offsets, pending)) : Optional.empty();
  }

  private static List<OperatorStateHandle> states(Path folder) throws IOException {
    List<OperatorStateHandle> states = new ArrayList<>();
    try (DataInputStream metadata =
        new DataInputStream(Files.newInputStream(folder.resolve(METADATA)))) {
      // Not a URI: Flink would keep its percent signs as they are.
      String pointer = "file://" + folder.toAbsolutePath();
      for (OperatorState operator :
          Checkpoints.loadCheckpointMetadata(
                  metadata, FileSinkCheckpoint.class.getClassLoader(), pointer)
              .getOperatorStates()) {
        for (OperatorSubtaskState task : operator.getStates()) {
          states.addAll(task.getManagedOperatorState());
        }
      }
    }
    return states;
  }

  /** Each is stored as its length and its bytes. */
  private static KafkaPartitionSplit splitAt(byte[] bytes, int at) throws IOException {
    int start = at + Integer.BYTES;
    return SimpleVersionedSerialization.readVersionAndDeSerialize(
        new KafkaPartitionSplitSerializer(),
        Arrays.copyOfRange(bytes, start, start + ByteBuffer.wrap(bytes).getInt(at)));
  }
}
