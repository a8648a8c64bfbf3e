package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** A user's text file, which may be gzipped. It is read more than once, so it cannot be a pipe. */
public final class InputFile {
  private static final int HEAD_LINES = 100;
  private static final int HEAD_CHARS = 1 << 20;
  private static final int LONGEST_DOCUMENT = 32 << 20;

  private final Path path;
  private final LongConsumer progress;
  private @Nullable List<Line> head;
  private @Nullable Encoding encoding;
  private @Nullable String digest;
  private @Nullable Set<String> firstKeys;

  public InputFile(Path path) {
    this(path, bytes -> {});
  }

  /** {@code progress} hears how many stored bytes each full reading has passed. */
  public InputFile(Path path, LongConsumer progress) {
    if (!Files.exists(path)) {
      throw new BadInputException(path + ": no such file or folder; check the path");
    }
    if (!Files.isRegularFile(path)) {
      throw new BadInputException(
          path + ": not a plain file; save the data to a file and name that");
    }
    this.path = path;
    this.progress = progress;
  }

  public Path path() {
    return path;
  }

  /** The file's name, without {@code .gz}. */
  public String name() {
    return path.getFileName().toString().replaceFirst("(?i)\\.gz$", "");
  }

  /** The file of that name in the same folder, gzipped or not. */
  public Optional<InputFile> sibling(String name) {
    return at(path.resolveSibling(name));
  }

  /** The file at that path, gzipped or not. */
  public static Optional<InputFile> at(Path path) {
    return Stream.of(path, Path.of(path + ".gz"))
        .filter(Files::isRegularFile)
        .findFirst()
        .map(InputFile::new);
  }

  /** Reads only as far as the first line that matches. */
  public boolean anyLine(Predicate<Line> wanted) {
    boolean[] found = {false};
    read(
        false,
        line -> {
          found[0] = wanted.test(line);
          return !found[0];
        });
    return found[0];
  }

  /** The first lines that are not blank, for telling formats apart. */
  public List<Line> head() {
    if (head == null) {
      List<Line> lines = new ArrayList<>();
      long[] chars = {0};
      read(
          false,
          line -> {
            lines.add(line);
            chars[0] += line.text().length();
            return line.whole() && lines.size() < HEAD_LINES && chars[0] < HEAD_CHARS;
          });
      head = lines;
    }
    return head;
  }

  public void requireText() {
    if (head().stream().limit(3).anyMatch(line -> line.text().indexOf('\0') >= 0)) {
      throw new BadInputException(
          path
              + ": not a text file, or UTF-16 without a byte-order mark; unpack it, or save it as UTF-8 text such as CSV");
    }
  }

  /** Refuses the file for a line that it cannot do without. */
  public String requireIntact(Line line) {
    try {
      return line.requireIntact();
    } catch (BadInputException bad) {
      throw bad.at(path + ":" + line.number());
    }
  }

  /** Visits each line that is not blank. */
  public void eachLine(Consumer<Line> visitor) {
    read(
        true,
        line -> {
          visitor.accept(line);
          return true;
        });
  }

  /**
   * Visits each line that is not blank, in order: as what a short cut made of it, or else as text.
   */
  public <T> void eachLine(FastLineParser<T> fastParser, Consumer<T> taken, Consumer<Line> left) {
    Consumer<Line> unlessBlank =
        line -> {
          if (!line.text().isBlank()) {
            left.accept(line);
          }
        };
    try (ReadAhead<T> ahead = new ReadAhead<>(fastParser, taken, unlessBlank);
        Lines lines = lines(true)) {
      for (RawLine line = lines.nextRaw(); line != null; line = lines.nextRaw()) {
        ahead.add(line);
      }
      ahead.finish();
    }
  }

  /** What it holds once any gzip is unpacked, for a format that is not text. */
  public InputStream bytes() throws IOException {
    InputStream stored = Files.newInputStream(path);
    try {
      return Unpacking.open(stored);
    } catch (IOException failure) {
      stored.close();
      throw failure;
    }
  }

  /** All of the text, with any stray byte replaced. */
  public Reader lenientReader() throws IOException {
    return reader(Long.MAX_VALUE);
  }

  public Reader reader() throws IOException {
    return new InputStreamReader(utf8(FileChannel.open(path)), UTF_8.newDecoder());
  }

  /**
   * The text, which ends early once about {@code mostChars} were read. A stray byte is replaced, so
   * that one in a prompt does not cost the figures around it.
   */
  Reader reader(long mostChars) throws IOException {
    FileChannel channel = FileChannel.open(path);
    return new InputStreamReader(utf8(channel), UTF_8) {
      private long chars;

      @Override
      public int read(char[] into, int offset, int length) throws IOException {
        int count = chars >= mostChars ? -1 : super.read(into, offset, length);
        if (mostChars == Long.MAX_VALUE && (chars + count) >> 20 > chars >> 20) {
          progress.accept(channel.position());
        }
        chars += Math.max(0, count);
        return count;
      }
    };
  }

  /** Closes the channel if it fails. */
  private InputStream utf8(FileChannel channel) throws IOException {
    try {
      if (encoding == null) {
        try (InputStream stored = Files.newInputStream(path)) {
          encoding = Encoding.of(Unpacking.open(stored));
        }
      }
      return encoding.toUtf8(Unpacking.open(Channels.newInputStream(channel)));
    } catch (IOException failure) {
      channel.close();
      throw failure;
    }
  }

  /** Whether any of these texts is in the first lines. */
  public boolean mentions(String... texts) {
    return head().stream().anyMatch(line -> Arrays.stream(texts).anyMatch(line.text()::contains));
  }

  /** Whether the text begins as a JSON object or a list of them. */
  public boolean isJson() {
    String start =
        head().stream()
            .limit(2)
            .map(line -> Words.shorten(line.text().strip(), 100))
            .collect(joining());
    return start.matches("(?s)(\\[\\s*)?\\{\\s*([\"'}].*)?");
  }

  /**
   * Whether the text begins as objects of a line each, rather than as a list or as an indented one.
   */
  public boolean isJsonLines() {
    return !head().isEmpty()
        && head().get(0).text().stripLeading().startsWith("{")
        && head().stream()
            .anyMatch(
                line ->
                    !line.whole()
                        || (line.text().startsWith("{")
                            && line.text().stripTrailing().endsWith("}")));
  }

  /** Whether the file is JSON whose first object has all these keys. */
  public boolean hasKeys(String... keys) {
    return firstKeys().containsAll(List.of(keys));
  }

  /** Whether one of the first lines is a JSON object with these keys, at any depth. */
  public boolean hasObjectLineWith(String... keys) {
    return head().stream()
        .map(Line::text)
        .anyMatch(
            text ->
                text.stripLeading().startsWith("{")
                    && Arrays.stream(keys).allMatch(key -> text.contains('"' + key + '"')));
  }

  /** The keys of the first object; none for a file that is not JSON. */
  public Set<String> firstKeys() {
    if (firstKeys == null) {
      firstKeys = isJson() ? JsonFile.firstKeys(this) : Set.of();
    }
    return firstKeys;
  }

  /** A failure to read it, in the user's words. */
  public RuntimeException unreadable(IOException failure) {
    if (failure instanceof EOFException || failure instanceof ZipException) {
      return new BadInputException(
          path + ": the gzip data is damaged or cut off; copy the file again");
    }
    if (failure instanceof Unpacking.TooLarge) {
      return new BadInputException(
          BadInputException.Code.TOO_LARGE,
          path
              + ": unpacks to over 500 times its size, which no real log does; if it is one, unpack it first");
    }
    return failure instanceof AccessDeniedException
        ? new BadInputException(path + ": permission denied; make the file readable")
        : new UncheckedIOException("cannot read " + path, failure);
  }

  /** The whole of a small file, with blank lines kept so that line numbers hold. */
  public String text() {
    requireText();
    StringBuilder text = new StringBuilder();
    long[] last = {0};
    eachLine(
        line -> {
          if (!line.whole() || text.length() + line.number() > LONGEST_DOCUMENT) {
            throw new BadInputException(path + ": over 32 MiB, too large for a file of this kind");
          }
          text.append("\n".repeat((int) (line.number() - last[0] - 1)))
              .append(requireIntact(line))
              .append('\n');
          last[0] = line.number();
        });
    return text.toString();
  }

  /** A short hash of the text, the same whatever its name, compression, encoding or line ends. */
  public String digest() {
    if (digest == null) {
      Fingerprint hash = new Fingerprint();
      read(
          false,
          line -> {
            hash.add(line.text());
            return true;
          });
      digest = hash.hex().substring(0, 10);
    }
    return digest;
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private void read(boolean reported, Predicate<Line> visitor) {
    try (Lines lines = lines(reported)) {
      Line line = lines.next();
      while (line != null && visitor.test(line)) {
        line = lines.next();
      }
    }
  }

  /** {@code reported} says that this reading counts as progress. */
  Lines lines(boolean reported) {
    try {
      return new Lines(FileChannel.open(path), reported);
    } catch (IOException failure) {
      throw unreadable(failure);
    }
  }

  /** One reading of the file, from its start. */
  final class Lines implements AutoCloseable {
    private final FileChannel channel;
    private final LineReader reader;
    private final boolean reported;

    private Lines(FileChannel channel, boolean reported) throws IOException {
      this.channel = channel;
      this.reported = reported;
      reader = new LineReader(utf8(channel));
    }

    /** The next line that is not blank. */
    @Nullable Line next() {
      for (RawLine raw = nextRaw(); raw != null; raw = nextRaw()) {
        Line line = raw.decoded();
        if (!line.text().isBlank()) {
          return line;
        }
      }
      return null;
    }

    private @Nullable RawLine nextRaw() {
      try {
        RawLine line = reader.next();
        if (reported && line != null && line.number() % 1024 == 0) {
          progress.accept(channel.position());
        }
        return line;
      } catch (IOException failure) {
        throw unreadable(failure);
      }
    }

    @Override
    public void close() {
      try {
        reader.close();
      } catch (IOException failure) {
        throw unreadable(failure);
      }
    }
  }
}
