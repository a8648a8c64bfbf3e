package dev.joulebook.system;

import dev.joulebook.model.Times;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * The soak's events: slices of ten minutes, each with a run, its readings, a hold and a service's
 * calls.
 */
final class SoakEvents {
  static final int SLICES_IN_A_MONTH = 4000;
  private static final int REQUESTS = 20;

  private SoakEvents() {}

  static String runOf(YearMonth month, int slice) {
    return "soak-%s-%d".formatted(month, slice);
  }

  /** The month's prices and SLO. */
  static List<String> terms(YearMonth month) {
    String from = ",'valid_from':" + Events.at(start(month));
    return List.of(
        Events.json("'type':'service','service':'chat','slo_e2e_ms':7000" + from),
        Events.json(
            "'type':'assignment','host':'soak','team':'platform','service':'chat','accelerators':2,'currency':'USD','accelerator_hour_price':2,'kwh_price':0.3,'valid_to':%d%s"
                .formatted(Events.at(start(month.plusMonths(1))), from)));
  }

  /** In a random order. */
  static List<String> slice(YearMonth month, int slice, Random random) {
    // A day in, so that no task or reading reaches into the month before.
    double start = start(month) + 86_400 + 600.0 * slice;
    String run = runOf(month, slice);
    List<String> events = new ArrayList<>();
    events.add(
        Events.run(run, "'slo_e2e_ms':7000,'currency':'USD','kwh_price':0.3")
            .replace("h1", "soak"));
    events.add(Events.end(run, REQUESTS));
    for (int second = 0; second < 600; second += 10) {
      events.add(
          Events.wallAt(start + second, 300 + 400 * random.nextDouble()).replace("h1", "soak"));
    }
    events.add(
        Events.json(
            "'type':'hold','host':'soak','holder':'%s','namespace':'n%d','accelerators':1,'valid_from':%d,'valid_to':%d"
                .formatted(
                    "job-" + slice,
                    random.nextInt(3),
                    Events.at(start),
                    Events.at(start + 60 + random.nextInt(500)))));
    for (int i = 0; i < REQUESTS; i++) {
      double sent = start + 100 + 400 * random.nextDouble();
      double ended = sent + 0.2 + 9 * random.nextDouble();
      String id = "%s-%d-%d".formatted(month, slice, i);
      String tenant = "'tenant':'t%d'".formatted(random.nextInt(3));
      String span =
          "'type':'span','service':'chat','trace':'%s','sent_at':%d,'ended_at':%d,'input_tokens':9,'output_tokens':50,"
              .formatted(id, Events.at(sent), Events.at(ended));
      events.add(
          Events.request(run, i, sent, ended, random.nextInt(9) == 0 ? "'status':'error'" : ""));
      events.add(Events.json(span + "'id':'gateway'," + tenant));
      events.add(Events.json(span + "'id':'engine','parent':'gateway'"));
      events.add(
          ServiceTest.call(
              "chat",
              id,
              sent,
              ended,
              100,
              0.1,
              tenant
                  + ",'task':'%s-%d-k%d','attempt':%d".formatted(month, slice, i / 2, 1 + i % 2)));
    }
    events.add(
        Events.json(
            "'type':'verdict','service':'chat','task':'%s-%d-k3','passed':false"
                .formatted(month, slice)));
    Collections.shuffle(events, random);
    return events;
  }

  /** It adjusts a month that is closed. */
  static String lateCall(YearMonth month, int number) {
    double sent = start(month) + 86_400 + 7.0 * number;
    return ServiceTest.call(
        "chat", "late-%s-%d".formatted(month, number), sent, sent + 2, 100, 0.1, "'tenant':'late'");
  }

  private static double start(YearMonth month) {
    return Times.seconds(
        Times.nanos(month.atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant()) - Events.START);
  }
}
