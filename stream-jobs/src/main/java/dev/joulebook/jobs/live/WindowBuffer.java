package dev.joulebook.jobs.live;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.TimerService;

/** What earlier operators have sent for one key, kept until its window closes here too. */
final class WindowBuffer<T> {
  private final MapState<Long, List<T>> windows;

  WindowBuffer(RuntimeContext runtime, String name, Class<T> type) {
    windows =
        runtime.getMapState(
            new MapStateDescriptor<>(name, Types.LONG, Types.LIST(TypeInformation.of(type))));
  }

  /** {@code last} is the record's timestamp, which is that of the timer that sent it. */
  void add(long last, List<T> items, TimerService timers) throws Exception {
    List<T> held = windows.get(last);
    if (held == null) {
      held = new ArrayList<>();
      timers.registerEventTimeTimer(last);
    }
    held.addAll(items);
    windows.put(last, held);
  }

  /** What waits, window by window. */
  List<List<T>> all() throws Exception {
    List<List<T>> all = new ArrayList<>();
    windows.values().forEach(all::add);
    return all;
  }

  List<T> close(long last) throws Exception {
    List<T> items = windows.get(last);
    windows.remove(last);
    return items == null ? List.of() : items;
  }
}
