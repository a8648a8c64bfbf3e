package dev.joulebook.dashboards.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AmountsTest {
  @Test
  void figuresKeepThreeDigitsAcrossEachStep() {
    assertThat(
            Stream.of(0.0, 0.00012345, 0.1, 9.996, 99.96, 1234.5, -2.0, null).map(Amounts::plain))
        .containsExactly("0", "0.000123", "0.100", "10.0", "100", "1,235", "-2.00", "–");
  }

  @Test
  void moneyHasCentsWhereTheyMatter() {
    assertThat(
            Stream.of(0.0, 0.026087, 0.9999, 24.0, 999.999, -132_400.4)
                .map(amount -> Amounts.money(amount, "USD")))
        .containsExactly("$0.00", "$0.0261", "$1.00", "$24.00", "$1,000", "−$132,400");
    assertThat(Amounts.cents(-0.001, "CHF")).isEqualTo("0.00\u00a0CHF");
  }

  @Test
  void aShareIsNeverRoundedToAllOrNothing() {
    assertThat(Stream.of(0.0, 0.00001, 0.278, 0.99999, 1.0).map(Amounts::percent))
        .containsExactly("0%", "<0.1%", "27.8%", ">99.9%", "100%");
  }
}
