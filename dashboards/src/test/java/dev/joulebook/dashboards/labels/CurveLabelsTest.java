package dev.joulebook.dashboards.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CurveLabelsTest {
  private static final String GEMMA = "model=google/gemma-4;workload=about 1000 in;load=open;";
  private final List<Fields> points = new ArrayList<>();

  /** Without {@code curve}, it gets the default name, after its {@code folder}. */
  private Fields point(String terms) {
    Map<String, Object> setup = new LinkedHashMap<>();
    for (String term : terms.split(";", -1)) {
      String[] sides = term.split("=", 2);
      setup.put(sides[0], sides[1].matches("[\\d.]+") ? Double.valueOf(sides[1]) : sides[1]);
    }
    setup.putIfAbsent(
        "curve",
        Stream.of("folder", "system", "model", "precision", "engine", "dataset", "workload", "load")
            .map(setup::get)
            .filter(Objects::nonNull)
            .map(String::valueOf)
            .collect(Collectors.joining(" / ")));
    setup.remove("folder");
    Fields point =
        new Fields(
            Map.of(
                "curve",
                String.valueOf(setup.get("curve")),
                "setup",
                Json.write(setup),
                "runs",
                List.of("r" + points.size())),
            null);
    points.add(point);
    return point;
  }

  private List<String> each(BiFunction<CurveLabels, Fields, String> label) {
    CurveLabels labels = CurveLabels.of(points);
    return points.stream().map(point -> label.apply(labels, point)).toList();
  }

  @Test
  void curvesGoByWhatDiffersAndWhatTheyShareIsSaidOnce() {
    point(GEMMA + "folder=20260427-gpu-eac623;accelerator=NVIDIA A100;rate_per_s=2");
    point(GEMMA + "folder=20260428-tpu-77ab01;accelerator=TPU v6e;rate_per_s=2");
    assertThat(each(CurveLabels::full)).containsExactly("A100 at 2/s", "TPU v6e at 2/s");
    assertThat(CurveLabels.of(points).shared())
        .isEqualTo("google/gemma-4, open loop, about 1000 in");
  }

  @Test
  void aSecondDifferenceIsNotHiddenBehindTheFirst() {
    point(GEMMA + "curve=old;accelerator=H100;accelerators=8;precision=fp8;rate_per_s=2");
    point(
        GEMMA
            + "curve=new;accelerator=B200;accelerators=4;precision=fp4;rate_per_s=2;config="
            + "x".repeat(30));
    assertThat(each(CurveLabels::line))
        .containsExactly("old · 8 x H100 · fp8", "new · 4 x B200 · fp4");
    assertThat(CurveLabels.of(points).rest("new")).isEqualTo("config " + "x".repeat(30));
  }

  @Test
  void aShortFormIsUsedOnlyWhereItStillTellsThemApart() {
    point("model=meta/llama;concurrency=1");
    point("model=unsloth/llama;concurrency=1");
    assertThat(each(CurveLabels::line)).containsExactly("meta/llama", "unsloth/llama");
  }

  @Test
  void curvesThatDifferOnlyInTheirFolderGoByIt() {
    point(GEMMA + "folder=monday-eac623;rate_per_s=2");
    point(GEMMA + "folder=tuesday-77ab01;rate_per_s=2");
    assertThat(each(CurveLabels::line)).containsExactly("monday", "tuesday");
  }

  @Test
  void eachConfigurationIsALineUnlessEveryLoadHasItsOwn() {
    for (String tp : List.of("2", "4")) {
      for (int users : List.of(1, 8)) {
        point("curve=c;config=ep=1 tp=" + tp + ";concurrency=" + users);
      }
    }
    assertThat(each(CurveLabels::line)).containsExactly("tp=2", "tp=2", "tp=4", "tp=4");
    assertThat(each(CurveLabels::point)).startsWith("concurrency 1, tp=2");
    assertThat(CurveLabels.of(points).shared()).isEqualTo("ep=1");
    points.clear();
    List.of(1, 2, 4).forEach(users -> point("curve=c;config=b" + users + ";concurrency=" + users));
    assertThat(each(CurveLabels::line)).containsOnly("c");
  }

  @Test
  void anEndpointIsANumber() {
    point(GEMMA + "folder=http://10.0.0.1:80/v1;endpoint=http://10.0.0.1:80/v1;rate_per_s=2");
    point(GEMMA + "folder=http://10.0.0.2:80/v1;endpoint=http://10.0.0.2:80/v1;rate_per_s=2");
    assertThat(each(CurveLabels::line)).containsExactly("endpoint 1", "endpoint 2");
  }

  @Test
  void differentPointsNeverShareALabel() {
    Random random = new Random(19);
    List<String> keys = List.of("curve", "accelerator", "model", "engine", "config", "team", "tp");
    List<String> values = List.of("a", "b", "x/a", "a, b", "y".repeat(50) + 1, "y".repeat(50) + 2);
    for (int trial = 0; trial < 300; trial++) {
      points.clear();
      Set<String> setups = new TreeSet<>();
      while (setups.size() < 6) {
        setups.add(
            keys.stream()
                    .filter(key -> random.nextInt(3) == 0)
                    .map(key -> key + "=" + values.get(random.nextInt(values.size())) + ";")
                    .collect(Collectors.joining())
                + "load=closed;concurrency="
                + (1 + random.nextInt(2)));
      }
      setups.forEach(this::point);
      assertThat(each(CurveLabels::full))
          .as("%s", setups)
          .doesNotHaveDuplicates()
          .doesNotContain("");
    }
  }
}
