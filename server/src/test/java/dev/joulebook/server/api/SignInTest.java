package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SignInTest {
  private ApiFixture server;
  private Path file;
  private String token;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    file = folder.resolve("tokens");
    token = TokenFile.add(file, "ops", Role.ADMIN);
    server = new ApiFixture(folder, new TokenFile(file), 1_000_000);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private ApiFixture.Reply signIn(String typed, String next, String... more) throws Exception {
    String[] headers = {"Content-Type", "application/x-www-form-urlencoded", "Accept", "text/html"};
    return server.browse(
        "POST",
        "/sign-in",
        "token=" + typed + "&next=" + URLEncoder.encode(next, UTF_8),
        Stream.concat(Arrays.stream(headers), Arrays.stream(more)).toArray(String[]::new));
  }

  private static String header(ApiFixture.Reply reply, String name) {
    return reply.raw().headers().firstValue(name).orElseThrow();
  }

  private String cookie() throws Exception {
    return header(signIn(token, "/"), "Set-Cookie").replaceFirst(";.*", "");
  }

  private int status(String path, String cookie) throws Exception {
    return server.browse("GET", path, "", "Cookie", cookie).status();
  }

  @Test
  void aCookieOpensThePagesAndNothingElse() throws Exception {
    assertThat(status("/page", "other=1")).isEqualTo(401);
    assertThat(status("/style", "other=1")).isEqualTo(200);
    assertThat(signIn("jb_wrong", "/").body())
        .startsWith("page: the server does not know this token");
    assertThat(header(signIn(token, "/"), "Set-Cookie"))
        .contains("HttpOnly", "SameSite=Lax")
        .doesNotContain(token, "Secure");
    String origin = server.api.url().replace("http:", "https:");
    assertThat(header(signIn(token, "/", "Origin", origin), "Set-Cookie")).contains("Secure");

    String cookie = cookie();
    assertThat(server.browse("GET", "/page", "", "Cookie", cookie).body()).isEqualTo("for ops");
    assertThat(status("/api/v1/status", cookie)).isEqualTo(401);
  }

  @Test
  void itEndsWithSigningOutWithAWeekAndWithItsToken() throws Exception {
    String left = cookie();
    String old = cookie();
    server.browse("POST", "/sign-out", "", "Cookie", left);
    assertThat(List.of(status("/page", left), status("/page", old))).containsExactly(401, 200);

    server.elapsed = Duration.ofDays(8);
    String fresh = cookie();
    assertThat(List.of(status("/page", old), status("/page", fresh))).containsExactly(401, 200);

    Files.writeString(file, "");
    assertThat(status("/page", fresh)).isEqualTo(401);
  }

  @Test
  void itLeadsBackOnlyToThisServer() throws Exception {
    assertThat(header(signIn(token, "/runs?q=a+b"), "Location")).isEqualTo("/runs?q=a+b");
    for (String next :
        List.of(
            "//pages.example",
            "/\\pages.example",
            "https://pages.example",
            "/\t/x",
            "/a\r\nX: y",
            "")) {
      assertThat(header(signIn(token, next), "Location")).as(next).isEqualTo("/");
    }
  }

  @Test
  void anotherSiteMayLinkToAPageButNotEmbedIt() throws Exception {
    String cookie = cookie();
    for (Map.Entry<String, Integer> use :
        Map.of("document", 200, "image", 403, "iframe", 403).entrySet()) {
      assertThat(
              server
                  .browse(
                      "GET",
                      "/page",
                      "",
                      "Cookie",
                      cookie,
                      "Sec-Fetch-Site",
                      "cross-site",
                      "Sec-Fetch-Dest",
                      use.getKey())
                  .status())
          .isEqualTo(use.getValue());
    }
    assertThat(signIn(token, "/", "Origin", "https://pages.example").status()).isEqualTo(403);
  }
}
