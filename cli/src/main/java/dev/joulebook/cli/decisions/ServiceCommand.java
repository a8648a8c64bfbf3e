package dev.joulebook.cli.decisions;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.ContractOptions;
import dev.joulebook.dashboards.answers.ServiceAnswer;
import dev.joulebook.dashboards.answers.ServiceHours;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.billing.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "service",
    description =
        "Show what a production service delivered, what a success cost, and where the money went.")
public final class ServiceCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "NAME",
      arity = "0..1",
      description = "The service. Without one, give a row for each.")
  @Nullable String name;

  @Option(
      names = "--month",
      paramLabel = "YYYY-MM",
      description =
          "The month (default: the hours from the first call to the last, for at most 30 days).")
  @Nullable String month;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description =
          "The start of another period: a date or a time. It is widened to whole UTC hours.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Its end, which is left out (default: now).")
  @Nullable String to;

  @Option(
      names = "--tz",
      paramLabel = "ZONE",
      description = "The zone of those dates and times (default: UTC).")
  @Nullable String zone;

  @Mixin AnswerOptions answer;
  @Mixin CommonOptions common;

  @Override
  public Integer call() {
    if ((month != null && from != null) || (to != null && from == null)) {
      throw new BadInputException("give --month, or --from with --to");
    }
    ContractOptions named = new ContractOptions();
    named.zone = zone;
    ZoneId in = requireNonNullElse(named.zone(), ZoneOffset.UTC);
    Period period = Period.typed(month, from, to, in).orElse(null);
    String wanted = Fields.nameOf("NAME", name);
    return answer.print(
        common,
        database -> {
          String service = wanted == null ? null : ServiceAnswer.require(database, wanted);
          ServiceHours hours =
              period == null ? ServiceHours.ofTraffic(database, service) : ServiceHours.of(period);
          return service == null
              ? ServiceAnswer.ofAll(database, hours)
              : ServiceAnswer.of(database, service, hours);
        });
  }
}
