package dev.joulebook.ingest.openai;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.config.Required;
import dev.joulebook.ingest.load.Transport;
import dev.joulebook.ingest.text.ProxySettings;
import dev.joulebook.ingest.text.ProxySettings.HttpProxy;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.ingest.workload.Message;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The endpoint under test, and how to ask it. */
public final class Target {
  private static final String OPENAI_KEY = "OPENAI_API_KEY";
  private static final String AZURE_KEY = "AZURE_OPENAI_API_KEY";
  private static final Set<String> OWN_FIELDS =
      Set.of("model", "messages", "prompt", "stream", "n");

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final URI uri;
  private final @Nullable HttpProxy proxy;
  private final String keyVariable;
  private final boolean chat;
  private final String model;
  private final boolean streaming;
  private final String lengthField;
  private final Map<String, String> headers;
  private final Map<String, String> extraBody = new LinkedHashMap<>();
  private final List<String> secrets = new ArrayList<>();
  private final @Nullable Path authority;
  private final double timeoutS;
  private final double probeTimeoutS;

  /** The keys of an experiment that describe its endpoint. */
  public record Config(
      @Required String url,
      @Nullable String api,
      @Nullable String model,
      @Nullable Boolean noStream,
      @Nullable String maxTokensField,
      @Nullable Path caFile,
      @Range(least = 0.001, most = 86_400) @Nullable Double timeout,
      @Nullable Tree header,
      @Nullable String apiKeyEnv,
      @Nullable Tree body) {}

  /** {@code environment} holds the API key and any proxy. */
  public Target(ConfigReader reader, Map<String, String> environment) {
    Config config = reader.bindPart(Config.class);
    ApiUrl url = new ApiUrl(WebAddress.parse(config.url(), "api_key_env"));
    String api = requireNonNullElse(config.api(), url.namesCompletions() ? "completions" : "chat");
    if (!api.equals("chat") && !api.equals("completions")) {
      throw new BadInputException("api is " + Words.quote(api) + "; write chat or completions");
    }
    chat = api.equals("chat");
    uri = url.route(chat);
    proxy = new ProxySettings(environment).proxyFor(uri).orElse(null);
    model =
        url.deployment()
            .filter(name -> config.model() == null)
            .orElseGet(() -> Keys.require("model", config.model()));
    streaming = !requireNonNullElse(config.noStream(), false);
    lengthField = requireNonNullElse(config.maxTokensField(), "max_tokens");
    authority = config.caFile();
    timeoutS = requireNonNullElse(config.timeout(), 300.0);
    probeTimeoutS = requireNonNullElse(config.timeout(), 30.0);
    headers = requireNonNullElse(config.header(), Tree.EMPTY).texts();
    secrets.addAll(headers.values());
    if (proxy != null) {
      secrets.add(proxy.password());
    }
    String named = config.apiKeyEnv();
    if (named != null && !environment.containsKey(named)) {
      throw new BadInputException("the variable that api_key_env names is not set; set it");
    }
    keyVariable = requireNonNullElse(named, url.isAzure() ? AZURE_KEY : OPENAI_KEY);
    if (!hasHeader("Authorization") && (named != null || !hasHeader("api-key"))) {
      addKey(
          environment.getOrDefault(keyVariable, environment.getOrDefault(OPENAI_KEY, "")).strip(),
          url.isAzure());
    }
    headers.forEach(
        (name, value) -> {
          if (!name.matches("[\\w-]+") || !value.matches("[ -~]*")) {
            throw new BadInputException(
                "the header " + Words.quote(name) + " has a character that HTTP does not allow");
          }
        });
    if (streaming) {
      extraBody.put("stream_options", "{\"include_usage\":true}");
    }
    requireNonNullElse(config.body(), Tree.EMPTY)
        .values()
        .forEach((name, text) -> extraBody.put(name, value(text).toString()));
    if (!Collections.disjoint(extraBody.keySet(), OWN_FIELDS)
        || extraBody.containsKey(lengthField)) {
      throw new BadInputException(
          "body cannot set model, messages, prompt, stream, n or "
              + lengthField
              + "; bench has options for what it allows");
    }
    // Null takes a field away, for a server that refuses stream_options.
    extraBody.values().removeIf("null"::equals);
  }

  URI uri() {
    return uri;
  }

  /** Empty if its name does not resolve here. */
  public Optional<InetAddress> address() {
    try {
      return Optional.of(InetAddress.getByName(WebAddress.host(uri)));
    } catch (UnknownHostException unknown) {
      return Optional.empty();
    }
  }

  public Optional<HttpProxy> proxy() {
    return Optional.ofNullable(proxy);
  }

  /** The variable in which the API key is looked for first. */
  public String keyVariable() {
    return keyVariable;
  }

  Map<String, String> headers() {
    return headers;
  }

  @Nullable Path authority() {
    return authority;
  }

  /** The address without its query, which may hold a secret. */
  public String label() {
    return uri.getScheme() + "://" + uri.getRawAuthority() + uri.getRawPath();
  }

  public String model() {
    return model;
  }

  public boolean isStreaming() {
    return streaming;
  }

  public double timeoutS() {
    return timeoutS;
  }

  /** A few tokens need less time than a real request may, unless the user says otherwise. */
  public double probeTimeoutS() {
    return probeTimeoutS;
  }

  /** Servers quote a wrong key back. */
  public String withoutSecrets(String message) {
    return secrets.stream()
        .filter(secret -> secret.length() > 5)
        .reduce(message, (text, secret) -> text.replace(secret, "***"));
  }

  void writeBody(Transport.Call call, OutputStream out) throws IOException {
    try (JsonGenerator json = Json.FACTORY.createGenerator(out)) {
      json.writeStartObject();
      json.writeStringField("model", model);
      if (chat) {
        json.writeArrayFieldStart("messages");
        for (Message message : call.messages()) {
          json.writeStartObject();
          json.writeStringField("role", message.role());
          json.writeStringField("content", message.content());
          json.writeEndObject();
        }
        json.writeEndArray();
      } else {
        json.writeStringField(
            "prompt", call.messages().stream().map(Message::content).collect(joining("\n")));
      }
      json.writeNumberField(lengthField, call.outputTokens());
      json.writeBooleanField("stream", streaming);
      for (Map.Entry<String, String> field : extraBody.entrySet()) {
        json.writeFieldName(field.getKey());
        json.writeRawValue(field.getValue());
      }
      json.writeEndObject();
    }
  }

  private void addKey(String key, boolean azure) {
    if (!key.isEmpty()) {
      secrets.add(key);
      headers.put("Authorization", "Bearer " + key);
      // Azure takes a resource's key in a header of its own, but not an Entra ID token, a JWT.
      if (azure && !key.startsWith("eyJ") && !hasHeader("api-key")) {
        headers.put("api-key", key);
      }
    }
  }

  private boolean hasHeader(String name) {
    return headers.keySet().stream().anyMatch(name::equalsIgnoreCase);
  }

  /** Text that is valid JSON is taken as JSON, so that 0.7 and true are not sent as strings. */
  private static JsonNode value(@Nullable Object node) {
    if (node instanceof Map<?, ?> map) {
      ObjectNode object = JSON.createObjectNode();
      map.forEach((name, each) -> object.set(String.valueOf(name), value(each)));
      return object;
    }
    if (node instanceof List<?> list) {
      return JSON.createArrayNode().addAll(list.stream().map(Target::value).toList());
    }
    try {
      JsonNode parsed = JSON.readTree(String.valueOf(node));
      return parsed.isMissingNode() ? JSON.valueToTree(node) : parsed;
    } catch (JsonProcessingException plainText) {
      return JSON.valueToTree(node);
    }
  }
}
