package dev.joulebook.ingest.importing;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.Params;
import dev.joulebook.model.contract.ValueKind;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes params and contract keys from a file's path, as {@code
 * tp{tensor_parallel}/c{concurrency}.json} does. It is matched against the end of the path, or else
 * of the nearest folder above that fits.
 */
public final class PathPattern {
  private static final Pattern PART = Pattern.compile("\\{([^{}/]*)}|\\*+|[^{}*]+|[{}]");
  private static final int MOST_FIELDS = 12;
  private static final Set<ValueKind> WHOLE = EnumSet.of(ValueKind.COUNT, ValueKind.INTEGER);

  private final String text;
  private final Pattern regex;
  private final List<String> keys = new ArrayList<>();

  public PathPattern(String text) {
    this.text = text;
    StringBuilder built = new StringBuilder("(?:^|/)");
    boolean afterField = false;
    int fields = 0;
    for (MatchResult part :
        PART.matcher(text.replace('\\', '/').replaceAll("^(\\./|/)+|/+$", "")).results().toList()) {
      boolean field = part.group(1) != null || part.group().startsWith("*");
      if (part.group().matches("[{}]")
          || (field && afterField)
          || (field && ++fields > MOST_FIELDS)) {
        throw wrong(
            "write up to %d {names} or *, with some text between each two".formatted(MOST_FIELDS));
      }
      built.append(
          part.group(1) != null
              ? capture(part.group(1).strip())
              : field ? "[^/]*" : Pattern.quote(part.group()));
      afterField = field;
    }
    if (keys.isEmpty()) {
      throw wrong("name what to take in braces, as in 'tp{tensor_parallel}/c{concurrency}.json'");
    }
    regex = Pattern.compile(built.append('$').toString());
  }

  /** Empty if the path does not fit. */
  Optional<Settings> settingsOf(Path file, @Nullable ZoneId zone) {
    for (String candidate : candidates(file)) {
      Matcher match = regex.matcher(candidate);
      if (match.find()) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
          values.put(keys.get(i), match.group(i + 1));
        }
        try {
          return Optional.of(Settings.read(values, zone));
        } catch (BadInputException bad) {
          throw new BadInputException(
              BadInputException.Code.AMBIGUOUS, file + ": by --path-pattern, " + bad.reason());
        }
      }
    }
    return Optional.empty();
  }

  /** Its runs would otherwise pass for repetitions of each other. */
  BadInputException misfit(Path file) {
    return new BadInputException(
        BadInputException.Code.AMBIGUOUS,
        "%s: holds a run, and does not fit --path-pattern %s; correct the pattern, or import that file apart"
            .formatted(file, Words.quote(text)));
  }

  private String capture(String name) {
    String key = Params.keyFor(name);
    if (keys.contains(key)) {
      throw wrong("name " + Words.quote(name) + " once, and write * for a repeat");
    }
    if (key.startsWith(Params.PREFIX)) {
      try {
        Contract unused = Params.one(key.substring(Params.PREFIX.length()), "");
      } catch (BadInputException bad) {
        throw bad.at("--path-pattern");
      }
    }
    keys.add(key);
    // So that c{concurrency} does not take a folder named code.
    return ContractKey.find(key).filter(known -> WHOLE.contains(known.kind())).isPresent()
        ? "(\\d+)"
        : "([^/]+?)";
  }

  /** Without its extension first, so that a last field does not take that too. */
  private static List<String> candidates(Path file) {
    String whole = Input.key(file).toString().replace('\\', '/');
    String unzipped = whole.replaceFirst("\\.gz$", "");
    List<String> candidates =
        new ArrayList<>(List.of(unzipped.replaceFirst("\\.[A-Za-z]\\w*$", ""), unzipped, whole));
    for (int end = whole.lastIndexOf('/'); end > 0; end = whole.lastIndexOf('/', end - 1)) {
      candidates.add(whole.substring(0, end));
    }
    return candidates;
  }

  private BadInputException wrong(String remedy) {
    return new BadInputException("--path-pattern is %s; %s".formatted(Words.quote(text), remedy));
  }
}
