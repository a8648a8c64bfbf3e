package dev.joulebook.dashboards.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Fields;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AddressesTest {
  private final Addresses addresses =
      new Addresses(
          List.of(
              new Fields(
                  Map.of(
                      "endpoint",
                      "https://llm.corp.example/v1 gw:80",
                      "engine",
                      "TensorRT 10.3.0.26",
                      "model",
                      "qwen3:2507"),
                  null)));

  @Test
  void everyKindOfAddressGoes() {
    for (String address :
        List.of(
            "http://gpu-01:8000/v1?a=1&amp;key=2",
            "10.0.0.5",
            "10.0.0.5:9400/metrics",
            "[::1]:8000",
            "localhost:80",
            "vllm-svc:8000",
            "a.example.org:443",
            "llm.corp.example",
            "gw:80")) {
      assertThat(addresses.hide("<p>Refused by " + address + ".</p>"))
          .isEqualTo("<p>Refused by address 1.</p>");
      assertThat(addresses.hide("&quot;tip\\n" + address + "\\nmore&quot;"))
          .isEqualTo("&quot;tip\\naddress 1\\nmore&quot;");
    }
  }

  @Test
  void addressesStayApart() {
    assertThat(addresses.hide("run-10.0.0.1_c8")).isEqualTo("run-address 1_c8");
    assertThat(addresses.hide("10.0.0.1, 10.0.0.2, /10.0.0.1"))
        .isEqualTo("address 1, address 2, /address 1");
  }

  @Test
  void whatOnlyLooksLikeOneStays() {
    String text =
        "TensorRT 10.3.0.26, vllm 0.10.1.1, qwen3:2507, llama3:70b, gpu-01, run:2026, 2026-01-01T10:30:00Z, {&quot;x&quot;:1234}";
    assertThat(addresses.hide(text)).isEqualTo(text);
  }
}
