package dev.joulebook.energy.service;

import java.util.ArrayList;
import java.util.function.BiConsumer;
import dev.joulebook.model.event.Call;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.event.Status;
import java.util.TreeMap;

/**
 * Finds the calls among the spans of one trace. A gateway, an engine and a framework may each report
 * the same call, and the deepest span that has its usage stands for it.
 */
public final class TraceCalls {
  /** Real traces are far shallower. It also ends a circle of parents. */
  private static final int DEEPEST = 256;

  /** Between two forms of one span; the text only keeps the order of arrival out of it. */
  private static final Comparator<Span> BEST =
      Comparator.comparing(Span::hasUsage).thenComparingLong(Span::endedAt).thenComparing(Span::toString);

  private static final class Node {
    final Span span;
    @Nullable Node parent;
    boolean usageBelow;
    boolean callBelow;
    @Nullable Boolean passed;

    Node(Span span) {
      this.span = span;
      passed = span.passed();
    }

    /** Nearest first. */
    List<Node> ancestors() {
      List<Node> above = new ArrayList<>();
      for (Node next = parent; next != null && next != this && above.size() < DEEPEST; next = next.parent) {
        above.add(next);
      }
      return above;
    }
  }

  private TraceCalls() {}

  /** The calls of a trace, whose spans may come in any order and more than once. */
  public static List<Call> of(List<Span> spans) {
    List<Call> calls = new ArrayList<>();
    each(spans, 0, (span, call) -> {
      if (!call.repeated()) {
        calls.add(call);
      }
    });
    return calls;
  }

  /** Visits each span of a model call, also those that another span stands for. */
  public static void each(List<Span> spans, int revision, BiConsumer<Span, Call> visitor) {
    Map<String, Span> distinct = new TreeMap<>();
    for (Span span : spans) {
      distinct.merge(span.id(), span, (held, other) -> held.equals(other) || BEST.compare(held, other) >= 0 ? held : other);
    }
    Map<String, Node> nodes = new LinkedHashMap<>();
    distinct.forEach((id, span) -> nodes.put(id, new Node(span)));
    for (Node node : nodes.values()) {
      Node parent = node.span.parent() == null ? null : nodes.get(node.span.parent());
      node.parent = parent;
    }
    for (Node node : nodes.values()) {
      if (node.span.modelCall()) {
        for (Node above : node.ancestors()) {
          if (overlap(above.span, node.span)) {
            above.callBelow = true;
            above.usageBelow |= node.span.hasUsage();
          }
        }
      }
    }
    for (Node node : nodes.values()) {
      // An evaluator's own span, below the call that it judges.
      if (!node.span.modelCall() && !node.callBelow && node.parent != null) {
        node.parent.passed = both(node.parent.passed, node.span.passed());
      }
    }
    for (Node node : nodes.values()) {
      if (node.span.modelCall()) {
        visitor.accept(node.span, call(node, revision));
      }
    }
  }

  private static boolean overlap(Span one, Span other) {
    return one.sentAt() <= other.endedAt() + Span.SKEW_NANOS && other.sentAt() <= one.endedAt() + Span.SKEW_NANOS;
  }

  private static @Nullable Boolean both(@Nullable Boolean one, @Nullable Boolean other) {
    return one == null ? other : other == null ? one : Boolean.valueOf(one && other);
  }

  private static Call call(Node node, int revision) {
    Span span = node.span;
    String tenant = span.tenant();
    String model = span.model();
    String task = span.task();
    Boolean passed = node.passed;
    boolean repeated = span.hasUsage() ? node.usageBelow : node.callBelow;
    for (Node above : node.ancestors()) {
      if (overlap(above.span, span)) {
        tenant = tenant != null ? tenant : above.span.tenant();
        task = task != null ? task : above.span.task();
        model = model != null || !above.span.modelCall() ? model : above.span.model();
        passed = both(passed, above.passed);
        // The span above has this answer's tokens. A failed attempt below it is a call of its own.
        repeated |= !span.hasUsage() && span.status() == Status.OK && above.span.hasUsage() && !above.usageBelow;
      }
    }
    return new Call(span.service(), span.trace() + ":" + span.id(), tenant, model, span.host(), span.weight(), task,
        0, null, 1, null, null, span.sentAt(), span.firstTokenAt(), span.endedAt(), span.inputTokens(),
        span.outputTokens(), 1, span.cachedTokens(), span.reasoningTokens(), span.status(), span.error(), passed,
        span.responseId(), true, 0, revision, repeated, 0);
  }
}
