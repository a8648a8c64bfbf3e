package dev.joulebook.ingest.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.joulebook.ingest.load.Reply;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Json;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers one response's JSON objects: a stream's events, or the one object of a whole reply. */
final class Answer {
  private final @Nullable StringBuilder answer;
  private final @Nullable StringBuilder generated;
  private int[] gapsUs = new int[16];
  private int chunks;
  private int chars;
  private int firstChunkChars;
  private long firstAt;
  private long lastAt;
  private @Nullable Integer input;
  private @Nullable Integer output;
  private @Nullable Integer cached;
  private @Nullable Integer reasoning;
  private @Nullable Integer firstChunkTokens;
  private @Nullable String error;
  private boolean finished;
  private boolean understood;
  private boolean reasoned;
  private @Nullable Stencil stencil;

  // The pieces of text in the event being parsed, and where the last one lies.
  private int texts;
  private int textStart;
  private int textEnd;
  private boolean textVisible;

  Answer(boolean keepText) {
    answer = keepText ? new StringBuilder() : null;
    generated = keepText ? new StringBuilder() : null;
  }

  /** {@code at} is when its bytes arrived, taken before any parsing. */
  void read(byte[] json, int length, long at) {
    int plain = stencil == null ? 0 : stencil.match(json, length);
    if (stencil != null && plain > 0) {
      chars += plain;
      if (generated != null) {
        keep(stencil.text(json, plain), stencil.isVisible());
      }
      chunk(at);
    } else {
      parse(json, length, at);
    }
  }

  private void parse(byte[] json, int length, long at) {
    texts = 0;
    int before = chars;
    Integer countedBefore = output;
    try (JsonParser parser = Json.FACTORY.createParser(json, 0, length)) {
      parser.nextToken();
      eachField(parser, name -> field(name, parser, json, length));
    } catch (IOException malformed) {
      fail("the reply is not JSON");
    }
    // Offsets are in bytes only for UTF-8, which is all that a stream may be.
    stencil =
        texts == 1 && textStart > 0 && error == null
            ? new Stencil(json, length, textStart, textEnd, textVisible)
            : null;
    // A role, a finish reason or a count alone is no token.
    if (chars > before) {
      chunk(at);
      if (chunks == 1) {
        firstChunkChars = chars;
        firstChunkTokens =
            Objects.equals(output, countedBefore) || Objects.equals(output, 0) ? null : output;
      }
    }
  }

  void fail(String cause) {
    error = error == null ? cause : error;
  }

  @Nullable String error() {
    return error;
  }

  /** Whether a finish reason has come. */
  boolean isFinished() {
    return finished;
  }

  /** Whether anything had the shape of this API. */
  boolean isUnderstood() {
    return understood;
  }

  boolean hasOutput() {
    return chunks > 0;
  }

  long firstAt() {
    return firstAt;
  }

  long lastAt() {
    return lastAt;
  }

  Reply.Output output() {
    return new Reply.Output(
        chunks,
        Arrays.copyOf(gapsUs, Math.max(0, chunks - 1)),
        chars,
        firstChunkChars,
        Objects.toString(answer, ""),
        Objects.toString(generated, ""));
  }

  Reply.Usage usage() {
    return new Reply.Usage(input, output, cached, reasoning, firstChunkTokens);
  }

  /** What an error body says, in the shapes that servers use. */
  static String describe(byte[] json, int length) {
    String text = new String(json, 0, length, UTF_8);
    try {
      Tree body = Tree.parse(text);
      return Stream.of(
              body.at("error").fields().text("message"),
              body.fields().text("error"),
              body.fields().text("message"),
              body.fields().text("detail"))
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(text.strip());
    } catch (BadInputException notJson) {
      return text.strip().replaceAll("\\s+", " ");
    }
  }

  private void chunk(long at) {
    if (chunks == 0) {
      firstAt = at;
    } else {
      if (chunks > gapsUs.length) {
        gapsUs = Arrays.copyOf(gapsUs, gapsUs.length * 2);
      }
      gapsUs[chunks - 1] = (int) Math.min(Integer.MAX_VALUE, (at - lastAt + 500) / 1000);
    }
    lastAt = at;
    chunks++;
  }

  private void field(String name, JsonParser parser, byte[] json, int length) throws IOException {
    if (name.equals("choices") && parser.isExpectedStartArrayToken()) {
      understood = true;
      eachElement(parser, () -> eachField(parser, part -> choice(part, parser)));
    } else if (name.equals("usage")) {
      eachField(parser, part -> usage(part, parser));
    } else if ((name.equals("error") && !parser.hasToken(JsonToken.VALUE_NULL))
        || (name.equals("object") && "error".equals(parser.getText()))) {
      fail(describe(json, length));
    }
  }

  private void choice(String name, JsonParser parser) throws IOException {
    switch (name) {
      case "text", "content", "refusal" -> text(parser, true);
      case "reasoning", "reasoning_content" -> reason(parser);
      case "name", "arguments" -> text(parser, false);
      case "delta", "message", "function" -> {
        reasoned = false;
        eachField(parser, part -> choice(part, parser));
      }
      case "tool_calls" ->
          eachElement(parser, () -> eachField(parser, part -> choice(part, parser)));
      case "finish_reason" -> {
        String reason = parser.hasToken(JsonToken.VALUE_STRING) ? parser.getText() : "";
        finished |= !reason.isEmpty();
        if (reason.equals("error") || reason.equals("abort")) {
          fail("the server gave the finish reason " + reason);
        }
      }
      default -> {}
    }
  }

  /** Some servers send the same reasoning under both its names. */
  private void reason(JsonParser parser) throws IOException {
    int before = chars;
    if (!reasoned) {
      text(parser, false);
    }
    reasoned |= chars > before;
  }

  private void text(JsonParser parser, boolean visible) throws IOException {
    if (parser.hasToken(JsonToken.VALUE_STRING) && parser.getTextLength() > 0) {
      chars += parser.getTextLength();
      texts++;
      textStart = (int) parser.currentTokenLocation().getByteOffset() + 1;
      textEnd = (int) parser.currentLocation().getByteOffset() - 1;
      textVisible = visible;
      if (generated != null) {
        keep(parser.getText(), visible);
      }
    }
  }

  private void keep(String text, boolean visible) {
    requireNonNull(generated).append(text);
    if (visible) {
      requireNonNull(answer).append(text);
    }
  }

  private void usage(String name, JsonParser parser) throws IOException {
    if (name.endsWith("_details")) {
      eachField(parser, part -> usage(part, parser));
    } else if (parser.hasToken(JsonToken.VALUE_NUMBER_INT) && parser.getIntValue() >= 0) {
      switch (name) {
        case "prompt_tokens" -> input = parser.getIntValue();
        case "completion_tokens" -> output = parser.getIntValue();
        case "cached_tokens" -> cached = parser.getIntValue();
        case "reasoning_tokens" -> reasoning = parser.getIntValue();
        default -> {}
      }
    }
  }

  @FunctionalInterface
  private interface FieldReader {
    void read(String name) throws IOException;
  }

  @FunctionalInterface
  private interface ElementReader {
    void read() throws IOException;
  }

  /** Does nothing unless the parser is at an object. What a reader leaves unread is skipped. */
  private static void eachField(JsonParser parser, FieldReader reader) throws IOException {
    if (parser.isExpectedStartObjectToken()) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        reader.read(name);
        parser.skipChildren();
      }
    }
  }

  private static void eachElement(JsonParser parser, ElementReader reader) throws IOException {
    if (parser.isExpectedStartArrayToken()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        reader.read();
        parser.skipChildren();
      }
    }
  }
}
