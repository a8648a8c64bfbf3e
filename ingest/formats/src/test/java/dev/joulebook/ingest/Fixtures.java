package dev.joulebook.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.text.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Assumptions;

/** What tests of several packages need. */
public final class Fixtures {
  private Fixtures() {}

  /** A path among the real files, which live outside the project. */
  public static Path real(String path) {
    Path data = Path.of(System.getProperty("joulebook.root"), "../shared/data").normalize();
    String absent = "the real files are not at " + data;
    assertThat(Files.isDirectory(data) || !"true".equals(System.getenv("CI"))).as(absent).isTrue();
    Assumptions.assumeTrue(Files.isDirectory(data), absent);
    return data.resolve(path);
  }

  /** Settings, written as the inside of a YAML flow mapping. */
  public static ConfigReader settings(Path folder, String yaml) throws IOException {
    return ConfigReader.of(
        new InputFile(Files.writeString(folder.resolve("settings.yaml"), "{" + yaml + "}")));
  }

  /**
   * A server identity for 127.0.0.1 and llm.invalid, whose certificate is written to {@code ca.pem}
   * in the folder.
   */
  public static SSLContext loopbackTls(Path folder) throws Exception {
    Path file = folder.resolve("server.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    assertThat(
            new ProcessBuilder(
                    keytool,
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-alias",
                    "server",
                    "-dname",
                    "CN=server",
                    "-ext",
                    "san=ip:127.0.0.1,dns:llm.invalid",
                    "-keystore",
                    file.toString(),
                    "-storepass",
                    "testing")
                .start()
                .waitFor())
        .isZero();
    KeyStore keys = KeyStore.getInstance(file.toFile(), "testing".toCharArray());
    Files.writeString(
        folder.resolve("ca.pem"),
        "-----BEGIN CERTIFICATE-----\n"
            + Base64.getMimeEncoder().encodeToString(keys.getCertificate("server").getEncoded())
            + "\n-----END CERTIFICATE-----\n");
    KeyManagerFactory managers =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(keys, "testing".toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    return context;
  }
}
