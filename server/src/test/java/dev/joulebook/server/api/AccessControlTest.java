package dev.joulebook.server.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.server.api.ApiFixture.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessControlTest {
  @TempDir Path folder;

  private static String[] bearer(String token) {
    return new String[] {"Authorization", "Bearer " + token};
  }

  @Test
  void everyRouteNeedsATokenOfItsRole() throws Exception {
    Path file = folder.resolve("tokens");
    Map<Role, String> tokens = new EnumMap<>(Role.class);
    for (Role role : Role.values()) {
      tokens.put(role, TokenFile.add(file, "the-" + role, role));
    }
    assertThat(Files.readString(file)).doesNotContain(tokens.values()).hasLineCount(3);
    try (ApiFixture server = new ApiFixture(folder, new TokenFile(file), 1_000_000)) {
      for (Route route : server.api.routes()) {
        String method = route.method().name();
        String path = route.path().replace("{id}", "x");
        assertThat(server.send(method, path, new byte[0]).status()).isEqualTo(401);
        assertThat(server.send(method, path, new byte[0], bearer("jb_wrong")).status())
            .isEqualTo(401);
        for (Role role : Role.values()) {
          int status = server.send(method, path, new byte[0], bearer(tokens.get(role))).status();
          assertThat(status == 403)
              .as(role + " " + path)
              .isEqualTo(role.compareTo(route.role()) < 0);
        }
      }
      String closing =
          "{`type`:`statement_line`,`month`:`2026-03`,`for_month`:`2026-03`,`time_zone`:`UTC`,`closing_boundary`:`wall`,`energy_boundary`:`wall`,`closed_at`:1775000000,`line`:1,`lines`:1}";
      Reply closed = server.post("/events", closing, bearer(tokens.get(Role.WRITE)));
      assertThat(closed.status()).as(closed.body()).isEqualTo(403);

      Files.write(file, List.of("a line by mistake", Files.readAllLines(file).get(0)));
      assertThat(server.post("/sql", "SELECT 1", bearer(tokens.get(Role.READ))).status())
          .isEqualTo(200);
      assertThat(server.post("/sql", "SELECT 1", bearer(tokens.get(Role.ADMIN))).status())
          .isEqualTo(401);
      Files.delete(file);
      assertThat(server.post("/sql", "SELECT 1", bearer(tokens.get(Role.READ))).status())
          .isEqualTo(401);
    }
  }

  @Test
  void aWebPageCannotDriveItAndAFloodMustWait() throws Exception {
    try (ApiFixture server = new ApiFixture(folder, null, 3)) {
      String get = "GET /api/v1/status HTTP/1.1\r\nHost: ";
      for (String foreign :
          List.of(
              "pages.example",
              "localhost.pages.example",
              "127.0.0.1.pages.example:80",
              "localhost\r\nOrigin: https://pages.example",
              "localhost\r\nOrigin: null",
              "localhost:1\r\nOrigin: http://localhost:2")) {
        assertThat(server.statusOf(get + foreign)).as(foreign).contains("403");
      }
      for (String own :
          List.of("LOCALHOST:8464", "[::1]:8464", "127.0.0.1:1\r\nOrigin: http://127.0.0.1:1")) {
        assertThat(server.statusOf(get + own)).as(own).contains("200");
      }
      Reply fourth = server.post("/sql", "SELECT 1");
      assertThat(fourth.status()).isEqualTo(429);
      assertThat(fourth.raw().headers().firstValue("Retry-After")).contains("1");
      server.elapsed = Duration.ofSeconds(1);
      assertThat(server.post("/sql", "SELECT 1").status()).isEqualTo(200);
    }
  }

  @Test
  void unsafeSettingsAreRefusedWithoutQuotingASecret() throws IOException {
    assertThatThrownBy(
            () -> new ApiSettings(InetAddress.getByAddress(new byte[4]), 0, null, null, 1))
        .hasMessageContaining("needs --tokens");
    Path plain = Files.writeString(folder.resolve("plain"), "# ours\r\nci write hunter2\r\n");
    assertThatThrownBy(() -> new TokenFile(plain))
        .hasMessageContaining("line 2")
        .hasMessageNotContaining("hunter2");
    Path file = folder.resolve("tokens");
    TokenFile.add(file, "ci", Role.READ);
    assertThatThrownBy(() -> TokenFile.add(file, "ci", Role.ADMIN))
        .hasMessageContaining("already has");
    assertThatThrownBy(() -> TokenFile.add(file, "a\nb", Role.ADMIN)).hasMessageContaining("name");
  }
}
