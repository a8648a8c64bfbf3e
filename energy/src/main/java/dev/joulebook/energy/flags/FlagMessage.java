package dev.joulebook.energy.flags;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a flag says, before it is put in words.
 *
 * <p>An argument is a number, an instant, a name, a phrase, another message, or a collection of
 * those; never prose, which would bring wording into the digest. Its placeholder is {@code {}},
 * {@code {percent}} for a fraction, {@code {count NOUN}}, or {@code {either}} for alternatives.
 */
public record FlagMessage(Wording wording, List<Object> arguments) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w*) ?([^}]*)}");

  public FlagMessage {
    if (PLACEHOLDER.matcher(wording.pattern()).results().count() != arguments.size()) {
      throw new IllegalArgumentException(wording.name() + " does not take " + arguments);
    }
  }

  /** The sentence, with each wording's pattern taken from {@code patterns}. */
  String text(Function<Wording, String> patterns) {
    Iterator<Object> values = arguments.iterator();
    return PLACEHOLDER
        .matcher(patterns.apply(wording))
        .replaceAll(place -> Matcher.quoteReplacement(fill(place, values.next(), patterns)));
  }

  /** A hash of the names and arguments alone. */
  long fingerprint() {
    return fingerprint(this);
  }

  private static long fingerprint(Object value) {
    Fingerprint hash = new Fingerprint();
    if (value instanceof FlagMessage message) {
      hash.add(message.wording.name()).add(fingerprint(message.arguments));
    } else if (value instanceof Collection<?> values) {
      values.forEach(each -> hash.add(fingerprint(each)));
    } else {
      hash.add(value);
    }
    return hash.value();
  }

  private static String fill(MatchResult place, Object value, Function<Wording, String> patterns) {
    return switch (place.group(1)) {
      case "percent" -> Numbers.rounded((Double) value * 100) + "%";
      case "count" -> Words.count(((Number) value).longValue(), place.group(2));
      case "either" -> String.join(" or ", each((Collection<?>) value, patterns));
      default -> spell(value, patterns);
    };
  }

  private static String spell(Object value, Function<Wording, String> patterns) {
    if (value instanceof FlagMessage message) {
      return message.text(patterns);
    } else if (value instanceof Phrase phrase) {
      return phrase.of().text(patterns);
    } else if (value instanceof Collection<?> values) {
      return Words.some(each(values, patterns));
    }
    return value instanceof Double number ? Numbers.rounded(number) : value.toString();
  }

  private static List<String> each(Collection<?> values, Function<Wording, String> patterns) {
    return values.stream().map(value -> spell(value, patterns)).toList();
  }
}
