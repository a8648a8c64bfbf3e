package dev.joulebook.ingest.workload;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A distribution of token counts. */
record Lengths(String description, ToIntFunction<Random> draw) {
  private static final int MOST = 4_000_000;

  /**
   * Reads {@code N}, {@code uniform:LOW:HIGH}, {@code lognormal:MEDIAN:SIGMA} or {@code file:PATH}.
   */
  static Lengths read(ConfigReader reader, String key, String text) {
    if (text.startsWith("file:")) {
      InputFile file = new InputFile(reader.resolve(text.substring("file:".length())));
      int[] counts = fromFile(file);
      return new Lengths("file:" + file.name(), random -> counts[random.nextInt(counts.length)]);
    }
    String[] parts = text.split(":");
    if (parts.length == 1) {
      int count = count(key, text);
      return new Lengths(text, random -> count);
    }
    if (parts.length == 3
        && parts[0].equals("uniform")
        && count(key, parts[1]) <= count(key, parts[2])) {
      int low = count(key, parts[1]);
      int high = count(key, parts[2]);
      return new Lengths(text, random -> low + random.nextInt(high - low + 1));
    }
    double sigma =
        parts.length == 3
            ? Numbers.decimal(parts[2]).map(BigDecimal::doubleValue).orElse(-1.0)
            : -1;
    if (parts[0].equals("lognormal") && sigma >= 0 && sigma <= 3) {
      int median = count(key, parts[1]);
      return new Lengths(
          text,
          random ->
              (int)
                  Math.max(
                      1,
                      Math.min(
                          MOST,
                          Math.round(median * StrictMath.exp(sigma * random.nextGaussian())))));
    }
    throw new BadInputException(
        "%s is %s; write 512, uniform:100:900, lognormal:500:0.8 (median, and a sigma up to 3) or file:PATH"
            .formatted(key, Words.quote(text)));
  }

  static int count(String name, @Nullable Object value) {
    Fields fields = new Fields(Collections.singletonMap(name, value), null);
    return fields.required(name, key -> fields.integer(key, 1, MOST)).intValue();
  }

  private static int[] fromFile(InputFile file) {
    IntStream.Builder counts = IntStream.builder();
    file.eachLine(
        line -> {
          try {
            boolean header = line.equals(file.head().get(0)) && line.text().matches("\\D+");
            if (!header) {
              counts.add(count("the length", line.text()));
            }
          } catch (BadInputException bad) {
            throw bad.at(file + ":" + line.number());
          }
        });
    int[] all = counts.build().toArray();
    if (all.length == 0) {
      throw new BadInputException(file + ": has no lengths; write one token count a line");
    }
    return all;
  }
}
