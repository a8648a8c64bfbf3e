package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The file of {@code --tokens}: a line for each token, with its name, its role and its SHA-256. A
 * token is 256 random bits, so a fast hash is enough. A change to the file applies at once.
 */
public final class TokenFile {
  private static final Logger LOG = System.getLogger(TokenFile.class.getName());
  private static final String NAME = "[\\w.@-]{1,64}";
  private static final Pattern LINE =
      Pattern.compile("(?i)(" + NAME + ")\\s+(read|write|admin)\\s+sha256:(\\p{XDigit}{64})");

  private final Path file;
  private Map<String, Caller> byHash;
  private @Nullable List<Object> readAt;

  /** Refuses a file with a bad line, or with no token. */
  public TokenFile(Path file) {
    this.file = file;
    byHash =
        read(
            file,
            problem -> {
              throw new BadInputException(problem);
            });
    if (byHash.isEmpty()) {
      throw new BadInputException(
          file + " holds no token; add one with joulebook token NAME --tokens " + file);
    }
  }

  /** Adds a line to the file, and returns the token, which is stored nowhere. */
  public static String add(Path file, String name, Role role) throws IOException {
    if (!name.matches(NAME)) {
      throw new BadInputException(
          "a token's name has up to 64 letters, digits, dots, hyphens, underscores and @");
    }
    boolean exists = Files.exists(file);
    if (exists
        && read(
                file,
                problem -> {
                  throw new BadInputException(problem);
                })
            .values()
            .stream()
            .anyMatch(held -> held.name().equals(name))) {
      throw new BadInputException(
          "%s already has a token %s; choose another name, or delete its line to revoke it"
              .formatted(file, name));
    }
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    String token = "jb_" + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
    String before = exists ? new InputFile(file).text().stripTrailing() : "";
    Files.writeString(
        file,
        (before + "\n%s %s sha256:%s".formatted(name, Words.label(role), hash(token))).strip()
            + "\n");
    return token;
  }

  synchronized Optional<Caller> find(String token) {
    List<Object> version = version();
    if (!version.equals(readAt)) {
      readAt = version;
      try {
        byHash = read(file, problem -> LOG.log(Level.WARNING, problem));
      } catch (BadInputException unreadable) {
        // Deleting the file must not leave its tokens good.
        byHash = Map.of();
        LOG.log(Level.ERROR, unreadable.reason() + "; until then, no token is accepted");
      }
    }
    return Optional.ofNullable(byHash.get(hash(token)));
  }

  private List<Object> version() {
    try {
      return List.of(Files.getLastModifiedTime(file), Files.size(file));
    } catch (IOException gone) {
      return List.of();
    }
  }

  private static Map<String, Caller> read(Path file, Consumer<String> problems) {
    Map<String, Caller> byHash = new HashMap<>();
    List<String> lines = new InputFile(file).text().lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String text = lines.get(i).replaceFirst("#.*", "").strip();
      Matcher line = LINE.matcher(text);
      if (line.matches()) {
        Role role = Role.valueOf(line.group(2).toUpperCase(Locale.ROOT));
        byHash.put(line.group(3).toLowerCase(Locale.ROOT), new Caller(line.group(1), role));
      } else if (!text.isEmpty()) {
        // The line is not quoted: it may hold a token itself.
        problems.accept(
            "%s, line %d, is not NAME ROLE sha256:HASH; delete it, and add the token with joulebook token"
                .formatted(file, i + 1));
      }
    }
    return byHash;
  }

  private static String hash(String token) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
