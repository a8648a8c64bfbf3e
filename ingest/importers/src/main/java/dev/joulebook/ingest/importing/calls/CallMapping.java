package dev.joulebook.ingest.importing.calls;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.config.Values;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which attribute of a span, or key of a gateway's log, says what of a call. Of several names, the
 * first that has a value counts; with none, the source's own default does.
 *
 * @param serviceNames our name for each of the source's; {@link #OTHERS} stands for the rest
 * @param weight of a span that does not say how it was sampled
 * @param passAtLeast the lowest passing score, by the evaluation's name
 */
public record CallMapping(
    List<String> service,
    List<String> tenant,
    List<String> task,
    List<String> host,
    Map<String, String> serviceNames,
    double weight,
    Map<String, Double> passAtLeast,
    Map<String, Double> passAtMost) {
  public static final CallMapping DEFAULT =
      new CallMapping(List.of(), List.of(), List.of(), List.of(), Map.of(), 1, Map.of(), Map.of());
  private static final String OTHERS = "*";

  /** Where the known sources put prompts, answers, keys, and who and where an end user is. */
  private static final Pattern PRIVATE =
      Pattern.compile(
          String.join(
              "|",
              "gen_ai\\.(prompt|completion|input|output|system_instructions)(\\..*)?",
              "llm\\.(input_messages|output_messages|prompts).*|(input|output)\\.value",
              "(messages|response|proxy_server_request|error_str)(\\..*)?|api_key|.*authorization",
              "(.*[._-])?(end_?user|user)([._-](id|name|email|full_name))?",
              "client\\.address|(.*\\.)?(requester_ip_address|x-forwarded-for|client_ip)",
              "downstream_(direct_)?remote_address.*"),
          Pattern.CASE_INSENSITIVE);

  /** The keys of the file. */
  public record Config(
      @Nullable Values service,
      @Nullable Values tenant,
      @Nullable Values task,
      @Nullable Values host,
      @Nullable Tree serviceNames,
      @Range(least = 1, most = 1e6) @Nullable Double weight,
      @Nullable Tree passAtLeast,
      @Nullable Tree passAtMost) {}

  /** The default where there is no file. */
  public static CallMapping load(@Nullable Path file) {
    if (file == null) {
      return DEFAULT;
    }
    ConfigReader reader = ConfigReader.of(new InputFile(file));
    return reader.located(() -> of(reader.bind(Config.class)));
  }

  /** The same, with every call in that service, if one is given. */
  public CallMapping allIn(@Nullable String name) {
    return name == null
        ? this
        : new CallMapping(
            service, tenant, task, host, Map.of(OTHERS, name), weight, passAtLeast, passAtMost);
  }

  /** Our name for what the source calls {@code own}; null if neither has one. */
  public @Nullable String serviceNamed(@Nullable String own) {
    String listed = own == null ? null : serviceNames.get(own);
    return listed != null ? listed : serviceNames.getOrDefault(OTHERS, own);
  }

  private static CallMapping of(Config config) {
    return new CallMapping(
        attributes("service", config.service()),
        attributes("tenant", config.tenant()),
        attributes("task", config.task()),
        attributes("host", config.host()),
        entries(config.serviceNames(), Fields::name),
        requireNonNullElse(config.weight(), 1.0),
        entries(config.passAtLeast(), Fields::number),
        entries(config.passAtMost(), Fields::number));
  }

  private static List<String> attributes(String key, @Nullable Values given) {
    List<String> names = given == null ? List.of() : given.texts();
    for (String name : names) {
      if (PRIVATE.matcher(name).matches()) {
        throw new BadInputException(
            "%s names %s, which holds content, a secret or an end user's identity, and is never stored; name one for a team or customer"
                .formatted(key, Words.quote(name)));
      }
    }
    return names;
  }

  private static <T> Map<String, T> entries(
      @Nullable Tree given, BiFunction<Fields, String, @Nullable T> reader) {
    Fields fields = requireNonNullElse(given, Tree.EMPTY).fields();
    Map<String, T> entries = new HashMap<>();
    for (String name : fields.names()) {
      entries.put(name, fields.required(name, key -> reader.apply(fields, key)));
    }
    return entries;
  }
}
