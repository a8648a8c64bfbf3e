package dev.joulebook.ingest.holders;

import dev.joulebook.model.Words;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the pod or job in a series' labels, for one scrape job.
 *
 * <p>Prometheus adds the labels of its target, which in Kubernetes is the exporter's own pod. With
 * {@code honorLabels} off, the holder's then become {@code exported_pod} and so on. With it on,
 * they stay. Either way, a GPU that nobody holds has the exporter in {@code pod}.
 */
public final class HolderLabels {
  private static final Pattern EXPORTER_POD =
      Pattern.compile("dcgm-?exporter|nvidia-dcgm|(gpu|metrics)-exporter");
  private static final Pattern EXPORTER_CONTAINER =
      Pattern.compile("exporter|.*dcgm-exporter|metrics-exporter-container");
  private static final Pattern POD_SUFFIX = Pattern.compile("-[a-z0-9]{5}$");
  private static final Set<String> NO_JOB = Set.of("0", "N/A");

  /** Beyond this, what was learnt is forgotten, so that following a server takes no more memory. */
  private static final int MOST_REMEMBERED = 50_000;

  private final boolean relabelled;
  private final Set<String> exporters = new HashSet<>();
  private final Set<Map.Entry<String, String>> targetLabels = new HashSet<>();

  private HolderLabels(boolean relabelled) {
    this.relabelled = relabelled;
  }

  /** For what an exporter says itself, where every pod is a holder. */
  public static HolderLabels ofExporter() {
    return new HolderLabels(false);
  }

  public static HolderLabels ofPrometheus() {
    return new HolderLabels(true);
  }

  /**
   * Learns which pods are exporters: those that displaced a holder, and their siblings on other
   * hosts. And which labels are a target's: those of an unheld GPU, and those that displaced one.
   */
  public void learn(Collection<GpuLabels> all) {
    if (targetLabels.size() + exporters.size() > MOST_REMEMBERED) {
      targetLabels.clear();
      exporters.clear();
    }
    all.stream()
        .filter(series -> series.first("exported_pod").isPresent())
        .forEach(series -> series.first("pod").ifPresent(pod -> exporters.add(daemonSet(pod))));
    for (GpuLabels series : all) {
      boolean unheld = job(series).isEmpty() && podLabel(series).isEmpty();
      series
          .all()
          .forEach(
              (name, value) -> {
                if ((unheld || series.all().containsKey("exported_" + name))
                    && OwnerLabels.couldNameOwner(name)) {
                  targetLabels.add(Map.entry(name, value));
                }
              });
    }
  }

  /** A job outranks a pod: where Slurm runs on Kubernetes, the pod is Slurm's own. */
  public Optional<Holder> holder(GpuLabels series) {
    Optional<String> job = job(series);
    if (job.isPresent()) {
      return Optional.of(new Holder(Words.safe(job.get()).strip(), null, labels(series)));
    }
    return podLabel(series)
        .map(
            label -> {
              String pod = Words.safe(series.first(label).orElseThrow()).strip();
              String namespace =
                  series
                      .first(
                          "exported_exported_namespace",
                          "exported_pod_namespace",
                          "pod_namespace",
                          "exported_namespace",
                          "namespace")
                      .map(text -> Words.safe(text).strip())
                      .orElse(null);
              return new Holder(
                  namespace == null ? pod : namespace + "/" + pod, namespace, labels(series));
            });
  }

  private Map<String, String> labels(GpuLabels series) {
    return OwnerLabels.among(
        series.all(),
        label ->
            relabelled
                && (label.getKey().equals("service")
                    || targetLabels.contains(label)
                    || EXPORTER_POD.matcher(label.getValue()).find()));
  }

  private static Optional<String> job(GpuLabels series) {
    // On NVIDIA's series, job_id could only be a pod's own label.
    boolean amd = series.first("gpu_id", "gpu_uuid", "serial_number").isPresent();
    return (amd ? series.first("job_id") : series.first("hpc_job"))
        .filter(id -> !NO_JOB.contains(id));
  }

  /** The name of the label that has the holding pod. */
  private Optional<String> podLabel(GpuLabels series) {
    for (String label :
        new String[] {
          "exported_exported_pod", "exported_pod", "exported_pod_name", "pod_name", "pod"
        }) {
      Optional<String> pod = series.first(label);
      if (pod.isPresent() && !(relabelled && isExporter(label, pod.get(), series))) {
        return Optional.of(label);
      }
    }
    return Optional.empty();
  }

  private boolean isExporter(String label, String pod, GpuLabels series) {
    if (label.startsWith("exported_")) {
      // A second Prometheus, which federates the first, renames the exporter too.
      return pod.contains("dcgm-exporter");
    }
    String container = label.equals("pod") ? "container" : "container_name";
    String job = series.first("job").orElse("");
    return exporters.contains(daemonSet(pod))
        || EXPORTER_POD.matcher(pod).find()
        || EXPORTER_CONTAINER.matcher(series.first(container).orElse("")).matches()
        // Unless it is told its node's name, an exporter takes its pod's for the host's.
        || series.first("hostname").filter(pod::equals).isPresent()
        // The Prometheus operator names a job after the exporter's service or monitor.
        || (!daemonSet(pod).equals(pod)
            && daemonSet(pod).equals(job.substring(job.indexOf('/') + 1)));
  }

  private static String daemonSet(String pod) {
    return POD_SUFFIX.matcher(pod).replaceFirst("");
  }
}
