package dev.joulebook.ingest.holders;

import dev.joulebook.model.Words;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the labels of an exporter's series say of its GPU. Their names are in lower case. */
public record GpuLabels(Map<String, String> all) {
  private static final int LONGEST_VALUE = 200;

  /** What AMD's exporter gives for every GPU of some virtual machines. */
  private static final String NO_UUID = "00000000-0000-0000-0000-000000000000";

  private static final Pattern INDEX = Pattern.compile("\\d{1,4}");

  /** An AMD GPU that cannot be partitioned says NA, or 4294967295. */
  private static final Pattern LATER_PARTITION = Pattern.compile("[1-9]\\d?");

  private static final Pattern MIG_PROFILE = Pattern.compile("(?<!\\d)([1-8])g\\.");
  private static final Pattern OF_FOUR_SLICES = Pattern.compile("\\bA30\\b|RTX PRO 6000");
  private static final Pattern OF_TWO_SLICES = Pattern.compile("RTX PRO (5000|4500)");

  /** The first of these labels that has a value. */
  public Optional<String> first(String... names) {
    for (String name : names) {
      String value = all.get(name);
      if (value != null && !value.isBlank()) {
        return Optional.of(Words.shorten(value, LONGEST_VALUE));
      }
    }
    return Optional.empty();
  }

  /** A GPU is known by its identity alone, because its pod labels change while it runs. */
  public Optional<String> meter() {
    return first("uuid", "gpu_uuid")
        .filter(uuid -> !uuid.equals(NO_UUID))
        .or(() -> first("gpu", "gpu_id", "serial_number"));
  }

  /** The GPU's number on its host; null where that is its meter's name already. */
  public @Nullable Integer index() {
    return number().filter(text -> !meter().equals(number())).map(Integer::valueOf).orElse(null);
  }

  /** Only the first partition of an AMD GPU carries its power; the others say zero. */
  public boolean isLaterPartition() {
    return LATER_PARTITION.matcher(partition().orElse("")).matches();
  }

  public boolean isMigSlice() {
    return first("gpu_i_id", "gpu_i_profile").isPresent();
  }

  /**
   * The labels under which this GPU's power is given, among those of its host. An AMD partition may
   * have a UUID and a number of its own.
   */
  Optional<GpuLabels> board(Collection<GpuLabels> ofHost) {
    if (!isLaterPartition()) {
      return Optional.of(this);
    }
    Optional<String> firstNumber =
        number()
            .map(own -> Integer.parseInt(own) - Integer.parseInt(partition().orElseThrow()))
            .map(String::valueOf);
    return find(ofHost, other -> serial().isPresent() && serial().equals(other.serial()))
        .or(() -> find(ofHost, other -> meter().equals(other.meter())))
        .or(() -> find(ofHost, other -> number().isPresent() && number().equals(other.number())))
        .or(
            () ->
                find(ofHost, other -> number().isPresent() && firstNumber.equals(other.number())));
  }

  /** Tells apart the MIG slices or partitions of one GPU. */
  String slice() {
    return first("gpu_i_id", "gpu_i_profile").or(this::partition).orElse("");
  }

  /** The slice's part of the GPU's compute units; null where its labels do not say. */
  @Nullable Double share() {
    if (isMigSlice()) {
      Matcher profile = MIG_PROFILE.matcher(first("gpu_i_profile").orElse(""));
      return profile.find()
          ? Math.min(1, Double.parseDouble(profile.group(1)) / migSlices())
          : null;
    }
    return switch (first("gpu_compute_partition_type").orElse("")) {
      case "dpx", "DPX" -> 1.0 / 2;
      case "tpx", "TPX" -> 1.0 / 3;
      case "qpx", "QPX" -> 1.0 / 4;
      case "cpx", "CPX" -> 1.0 / (first("card_series").orElse("").contains("MI300A") ? 6 : 8);
      default -> null;
    };
  }

  private int migSlices() {
    String model = first("modelname").orElse("");
    return OF_FOUR_SLICES.matcher(model).find() ? 4 : OF_TWO_SLICES.matcher(model).find() ? 2 : 7;
  }

  private static Optional<GpuLabels> find(Collection<GpuLabels> all, Predicate<GpuLabels> wanted) {
    return all.stream().filter(each -> !each.isLaterPartition()).filter(wanted).findFirst();
  }

  private Optional<String> number() {
    return first("gpu", "gpu_id").filter(INDEX.asMatchPredicate());
  }

  private Optional<String> partition() {
    return first("gpu_partition_id", "partition_id");
  }

  private Optional<String> serial() {
    return first("serial_number").filter(serial -> !serial.equals("N/A") && !serial.equals("0"));
  }
}
