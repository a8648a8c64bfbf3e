package dev.joulebook.model.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ColumnVectorTest {
  @Property(seed = "36", tries = 500)
  void itHoldsWhatAListWould(@ForAll long seed, @ForAll boolean numeric) {
    Random random = new Random(seed);
    List<Object> values =
        numeric ? Arrays.asList(0.0, null, -0.0, Double.NaN) : Arrays.asList("a", null, "b", "");
    Column.Kind kind = numeric ? Column.Kind.DOUBLE : Column.Kind.TEXT;
    List<ColumnVector> vectors = List.of(new ColumnVector(kind), new ColumnVector(kind));
    List<List<Object>> lists = List.of(new ArrayList<>(), new ArrayList<>());
    for (int step = 0; step < 24; step++) {
      int which = random.nextInt(2);
      ColumnVector vector = vectors.get(which);
      List<Object> list = lists.get(which);
      List<Object> other = lists.get(1 - which);
      Object value = values.get(random.nextInt(3) == 0 ? random.nextInt(4) : (int) (seed & 1));
      int row = random.nextInt(list.size() + 1);
      switch (random.nextInt(7)) {
        case 0 -> {
          int times = random.nextInt(40);
          vector.repeat(value, times);
          list.addAll(Collections.nCopies(times, value));
        }
        case 1 -> {
          int from = random.nextInt(other.size() + 1);
          int to = from + random.nextInt(other.size() - from + 1);
          vector.addAll(vectors.get(1 - which), from, to);
          list.addAll(other.subList(from, to));
        }
        case 2 -> {
          vector.truncate(row);
          list.subList(row, list.size()).clear();
        }
        case 3 -> {
          if (row < list.size()) {
            vector.set(row, value);
            list.set(row, value);
          } else {
            vector.reserve(3);
          }
        }
        default -> {
          if (value instanceof Double number) {
            vector.addNumber(Double.doubleToRawLongBits(number));
          } else {
            vector.add(value);
          }
          list.add(value);
        }
      }
      assertThat(IntStream.range(0, vector.size()).mapToObj(vector::get).toList()).isEqualTo(list);
    }
  }
}
