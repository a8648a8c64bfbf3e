package dev.joulebook.ingest.importing.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.HoldOrigin;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.Tariff;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ledger's events, as people write them in a row or in an entry of a list. */
public enum LedgerKind {
  HOST(Host.class),
  OWNER(Owner.class),
  TARIFF(Tariff.class),
  HOLD(Hold.class),
  ASSIGNMENT(Assignment.class),
  GAUGE(Gauge.class),
  SERVICE(Service.class);

  private static final Pattern RANGE = Pattern.compile("(\\d{1,3}) ?[-\u2013] ?(\\d{1,3})");

  private final Class<? extends FlatEvent> record;

  LedgerKind(Class<? extends FlatEvent> record) {
    this.record = record;
  }

  static Optional<LedgerKind> ofType(@Nullable String type) {
    return Stream.of(values()).filter(kind -> kind.type().equalsIgnoreCase(type)).findFirst();
  }

  String type() {
    return Words.label(this);
  }

  /** The name of its list in YAML, and of its format. */
  String plural() {
    return type() + "s";
  }

  Set<String> fields() {
    return EventSchema.of(record).names();
  }

  /** Makes the event, and changes {@code values} on the way. */
  public FlatEvent read(Map<String, @Nullable Object> values, Intake intake) {
    Fields given = intake.fields(values);
    for (String name : given.names()) {
      if (!fields().contains(name) && given.raw(name) != null) {
        throw new BadInputException(
            Code.BAD_CONTRACT,
            "there is no key %s for %s; did you mean %s?"
                .formatted(
                    Words.quote(name), plural(), Words.nearest(name, new TreeSet<>(fields()))));
      }
    }
    List<String> gpus = given.list("gpus");
    if (gpus != null) {
      values.put("gpus", gpus.stream().flatMap(LedgerKind::expanded).toList());
      if (this == HOLD && gpus.stream().anyMatch("all"::equalsIgnoreCase)) {
        throw given.wrong("gpus", "a list such as 0-7; for a whole host, use an assignment");
      }
    }
    if (this == TARIFF) {
      values.put("site", intake.site(given.name("site")));
    }
    if (given.raw("valid_from") == null && (this == OWNER || this == HOST || this == SERVICE)) {
      if (this == HOST && !given.required("host", given::name).contains("*")) {
        throw new BadInputException(
            Code.BAD_CONTRACT,
            "valid_from is missing; a host that is named exactly is billed from then on, even while it is silent, so give the day that it came into service");
      }
      values.put("valid_from", Times.BEGINNING);
    }
    values.put("type", type());
    return (FlatEvent) EventReader.read(given);
  }

  /** Gives the event to the import, and notes what is likely a slip in it. */
  public static void accept(FlatEvent event, InputFile file, Intake intake) {
    if (event instanceof Hold hold) {
      intake.accept(hold, HoldOrigin.WRITTEN);
      return;
    }
    intake.accept(event);
    if (event instanceof Assignment held) {
      if (held.accelerators() == null
          && held.gpus().size() == 1
          && held.gpus().get(0).matches("[248]|16")) {
        intake.note(
            file
                + ": gpus names GPUs, so a single number is one GPU of that name; give a count as accelerators");
      }
      noteLastDay(held.validTo(), file, intake);
    } else if (event instanceof Host host) {
      noteLastDay(host.validTo(), file, intake);
    }
  }

  private static void noteLastDay(@Nullable Long validTo, InputFile file, Intake intake) {
    if (validTo != null) {
      ZonedDateTime end =
          Times.instant(validTo)
              .atZone(requireNonNullElse(intake.options().zone(), ZoneOffset.UTC));
      if (end.toLocalTime().equals(LocalTime.MIDNIGHT) && end.plusDays(1).getDayOfMonth() == 1) {
        intake.note(
            "%s: valid_to %s ends as that day begins; to include it, write the first of the next month"
                .formatted(file, end.toLocalDate()));
      }
    }
  }

  /** 0-3 is four GPUs, and so is 0 1 2 3. */
  private static Stream<String> expanded(String gpus) {
    Matcher range = RANGE.matcher(gpus);
    if (range.matches() && Integer.parseInt(range.group(1)) <= Integer.parseInt(range.group(2))) {
      return IntStream.rangeClosed(
              Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2)))
          .mapToObj(String::valueOf);
    }
    return gpus.matches("[\\d ]+")
        ? Arrays.stream(gpus.split(" +"))
        : Stream.of(gpus.equalsIgnoreCase("all") ? "all" : gpus);
  }
}
