package dev.joulebook.ingest.importing.gateways;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.Redaction;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.Call;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one file or request of a gateway's entries. Of each it keeps only the wanted keys; one
 * inside an object is named by its path, with dots.
 */
public final class GatewayLog {
  private final EntryFormat format;
  private final Vocabulary names;
  private final CallSink sink;

  /** Set while a parser sees one line only, and so cannot tell which. */
  private boolean byLine;

  GatewayLog(EntryFormat format, CallSink sink) {
    this.format = format;
    this.sink = sink;
    names = format.names();
  }

  /** A request's body: one entry, a list, or an entry a line, where a broken one is rejected. */
  public void read(String body) throws IOException {
    String start =
        body.lines().map(String::strip).filter(line -> !line.isEmpty()).findFirst().orElse("");
    byLine =
        !(start.endsWith("[") || start.endsWith("{") || start.startsWith("[{"))
            && body.lines()
                .anyMatch(line -> line.startsWith("{") && line.stripTrailing().endsWith("}"));
    if (!byLine) {
      read(new StringReader(body));
      return;
    }
    Iterator<String> lines = body.lines().iterator();
    for (long number = 1; lines.hasNext(); number++) {
      sink.atLine(number);
      try {
        read(new StringReader(lines.next()));
      } catch (UnreadableBatch broken) {
        sink.reject(broken.fault());
      }
    }
  }

  void read(Reader text) throws IOException {
    try (JsonParser json = Json.FACTORY.createParser(text)) {
      while (json.nextToken() != null) {
        entries(json);
      }
    } catch (JsonProcessingException broken) {
      throw UnreadableBatch.of(broken);
    }
  }

  /** The columns that a table of entries may have. */
  List<String> columns() {
    return names.roots();
  }

  void readRow(Map<String, @Nullable Object> cells) {
    Attributes entry = names.newRecord();
    cells.forEach((name, cell) -> text(name, cell == null ? "" : cell.toString(), entry));
    convert(entry);
  }

  private void entries(JsonParser json) throws IOException {
    if (json.isExpectedStartArrayToken()) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        entries(json);
      }
      return;
    }
    if (!byLine) {
      sink.atLine(json.currentTokenLocation().getLineNr());
    }
    if (!json.isExpectedStartObjectToken()) {
      sink.reject(
          new BadInputException(Code.MALFORMED, "not a JSON object; log each entry as one"));
      return;
    }
    Attributes entry = names.newRecord();
    boolean page = false;
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      // LiteLLM's API gives its spend logs a page at a time.
      if (json.nextToken() == JsonToken.START_ARRAY && name.equals("data")) {
        page = true;
        entries(json);
      } else {
        value(json, name, entry);
      }
    }
    if (!page) {
      convert(entry);
    }
  }

  /** A list stands for its first element. */
  private void value(JsonParser json, String path, Attributes entry) throws IOException {
    if (json.hasToken(JsonToken.VALUE_NULL)
        || (names.positionOf(path) < 0 && !names.isPrefix(path))) {
      json.skipChildren();
    } else if (json.isExpectedStartObjectToken()) {
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        value(json, path + "." + name, entry);
      }
    } else if (json.isExpectedStartArrayToken()) {
      for (int i = 0; json.nextToken() != JsonToken.END_ARRAY; i++) {
        if (i == 0) {
          value(json, path, entry);
        }
        json.skipChildren();
      }
    } else {
      text(path, json.getText(), entry);
    }
  }

  /** Spend logs have objects and lists as JSON inside a text. */
  private void text(String path, String text, Attributes entry) {
    if (text.startsWith("{") || text.startsWith("[")) {
      try (JsonParser inner = Json.FACTORY.createParser(text)) {
        inner.nextToken();
        value(inner, path, entry);
        return;
      } catch (IOException notJson) {
        // Then it is text like any other.
      }
    }
    int position = names.positionOf(path);
    if (position >= 0) {
      entry.set(position, text);
    }
  }

  private void convert(Attributes entry) {
    Tally tally;
    Call call;
    try {
      tally = format.ignored(entry).orElse(Tally.ACCEPTED);
      call = tally == Tally.ACCEPTED ? format.call(entry) : null;
    } catch (BadInputException fault) {
      sink.reject(Redaction.of(fault));
      return;
    }
    if (call != null) {
      sink.accept(call);
    }
    sink.count(tally);
  }
}
