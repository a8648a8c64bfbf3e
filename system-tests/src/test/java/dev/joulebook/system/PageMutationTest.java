package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.ingest.Mutations;
import dev.joulebook.model.Words;
import java.net.http.HttpResponse;
import java.util.List;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every page answers a damaged address with itself or a clear refusal, and never with a 500. */
@Tag("system")
class PageMutationTest {
  private static final int COPIES = 20;

  /** Encoded, a value of this length still fits into an address. */
  private static final int LONGEST_VALUE = 300;

  private static ServeThread serve;

  @BeforeAll
  static void start() throws Exception {
    serve = new ServeThread(DemoWarehouse.product(), List.of("--read-only"));
  }

  @AfterAll
  static void stop() {
    serve.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/runs?q=alder&sort=-ran_at&page=1&state=complete&flag=SIMULATED&tick=a&curve=simulated-alder",
        "/runs?name=simulated-birch-c064&from_s=10&to_s=20.5",
        "/curves?q=birch&sort=runs&page=1",
        "/curves?curve=simulated-alder&ttft_ms=300&tpot_ms=40&e2e_ms=9000&task_ms=9000&tokens_per_s_per_user=5&attainment=0.9&boundary=gpu&price.simulated GPU=2.5",
        "/compare?a=simulated-alder-c064&b=simulated-birch-c064&of=runs&ttft_ms=300&boundary=wall",
        "/history?curve=simulated-alder",
        "/services?from=2026-01-12&to=2026-01-14",
        "/services?name=simulated-helpdesk&from=2026-01-12T09:00&to=2026-01-14",
        "/fleet?month=2026-01&tz=Europe/Berlin&boundary=wall&download=csv",
        "/fleet?from=2026-01-10&to=2026-01-13&tz=UTC&download=focus",
        "/fleet?month=2026-01&team=simulated-chat&holder=simulated-chat-prod/server-1",
        "/fleet?from=2026-01-10&to=2026-01-13&host=simulated-alder",
        "/sql?q=SELECT run, 1.5 AS n, [1, 2] AS l FROM runs LIMIT 2"
      })
  void anAddress(String good) throws Exception {
    Pages pages = new Pages(serve.url());
    String path = good.substring(0, good.indexOf('?'));
    String parameters = good.substring(path.length() + 1).replace('&', '\n');
    Mutations.ofText(
        parameters,
        COPIES,
        copy -> {
          HttpResponse<String> reply = pages.get(address(path, copy));
          String notice = Jsoup.parse(reply.body()).select("#results .notice").text();
          assertThat(reply.statusCode()).as(notice).isLessThan(copy.equals(parameters) ? 300 : 500);
          if (reply.statusCode() >= 400) {
            Mutations.requireClear(notice);
          }
        });
  }

  private static Address address(String path, String parameters) {
    Address address = Address.of(path);
    for (String line : parameters.split("\n", -1)) {
      String[] pair = (line.contains("=") ? line : line + "=").split("=", 2);
      address =
          address.with(
              Words.shorten(pair[0], LONGEST_VALUE), Words.shorten(pair[1], LONGEST_VALUE));
    }
    return address;
  }
}
