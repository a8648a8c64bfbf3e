package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Json;
import java.io.IOException;
import java.io.StringReader;
import java.time.Instant;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** What FOCUS 1.2 requires of the columns that a fleet has. Null is an empty cell. */
final class FocusRules {
  private static final List<String> COSTS =
      List.of("BilledCost", "EffectiveCost", "ListCost", "ContractedCost");

  private FocusRules() {}

  /** The rows of a dataset, once they have passed. */
  static List<Map<String, String>> checked(String csv) throws IOException {
    try (CSVParser parser =
        CSVFormat.RFC4180.builder().setHeader().get().parse(new StringReader(csv))) {
      assertThat(parser.getHeaderNames())
          .doesNotHaveDuplicates()
          .contains("BillingAccountName", "ChargeClass", "ChargeDescription")
          .allMatch(name -> name.matches("(x_)?[A-Z][A-Za-z0-9]{1,47}"))
          .map(name -> name.startsWith("x_"))
          .isSorted();
      List<Map<String, String>> rows = parser.stream().map(CSVRecord::toMap).toList();
      assertThat(rows).allSatisfy(FocusRules::check);
      return rows;
    }
  }

  static double number(Map<String, String> row, String column) {
    assertThat(row.get(column)).as(column).matches("-?\\d+(\\.\\d+)?");
    return Double.parseDouble(row.get(column));
  }

  private static void check(Map<String, String> row) {
    Stream.of(
            "BillingAccountId", "InvoiceIssuerName", "ProviderName", "PublisherName", "ServiceName")
        .forEach(column -> assertThat(row.get(column)).as(column).isNotEmpty());
    assertThat(COSTS.stream().map(column -> number(row, column)).distinct()).hasSize(1);
    assertThat(Currency.getInstance(row.get("BillingCurrency"))).isNotNull();
    assertThat(row.get("ChargeCategory")).isIn("Usage", "Credit");
    assertThat(row.get("ChargeClass")).isIn("", "Correction");
    assertThat(Json.readObject(row.get("Tags")).values()).hasOnlyElementsOfType(String.class);
    nullTogether(row, "PricingQuantity", "PricingUnit");
    nullTogether(row, "ConsumedQuantity", "ConsumedUnit");
    nullTogether(row, "ResourceId", "ResourceType");
    nullTogether(row, "RegionId", "RegionName");
    nullTogether(row, "SubAccountId", "SubAccountName");
    assertThat(time(row, "ChargePeriodStart")).isBefore(time(row, "ChargePeriodEnd"));
    if (row.get("ChargeClass").equals("Correction")) {
      assertThat(time(row, "ChargePeriodEnd")).isBeforeOrEqualTo(time(row, "BillingPeriodStart"));
      return;
    }
    assertThat(time(row, "ChargePeriodStart")).isAfterOrEqualTo(time(row, "BillingPeriodStart"));
    assertThat(time(row, "ChargePeriodEnd")).isBeforeOrEqualTo(time(row, "BillingPeriodEnd"));
    if (row.get("ChargeCategory").equals("Credit")) {
      assertThat(row.get("ConsumedQuantity")).isEmpty();
      assertThat(row.get("ListUnitPrice")).isEmpty();
      return;
    }
    assertThat(number(row, "ConsumedQuantity")).isNotNegative();
    for (String price : List.of("List", "Contracted")) {
      assertThat(number(row, price + "UnitPrice")).isNotNegative();
      // The validator allows no rounding here.
      assertThat(number(row, price + "UnitPrice") * number(row, "PricingQuantity"))
          .isEqualTo(number(row, price + "Cost"));
    }
  }

  private static void nullTogether(Map<String, String> row, String one, String other) {
    assertThat(row.get(one).isEmpty()).as(one).isEqualTo(row.get(other).isEmpty());
  }

  private static Instant time(Map<String, String> row, String column) {
    assertThat(row.get(column)).matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ");
    return Instant.parse(row.get(column));
  }
}
