package dev.joulebook.ingest.config;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses YAML with every scalar as text, so that version 0.10 and the country NO stay as typed. */
final class YamlFile {
  private static final Pattern CURLED =
      Pattern.compile(
          "(?m)(?<=^ {0,40}[\\w-]{1,60}: |^ {0,40}- )[\u201c\u201e\u2018]([^\u201c\u201d\u2018\u2019'\\n]{0,500})[\u201c\u201d\u2019](?= *(#.*)?$)");

  /** The parser itself stops at 50 levels, and at 3 MB. */
  private static final int DEEPEST = 60;

  private static final int MOST_VALUES = 4_000_000;

  private YamlFile() {}

  /** A mapping, a list, a text or nothing. */
  static @Nullable Object document(InputFile file) {
    LoaderOptions options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    DumperOptions unused = new DumperOptions();
    Yaml yaml =
        new Yaml(
            new SafeConstructor(options), new Representer(unused), unused, options, new AsText());
    try {
      Object document = yaml.load(asTyped(file.text()));
      requireFinite(file, document);
      return document;
    } catch (MarkedYAMLException broken) {
      // Its own message quotes the line, which may hold a secret.
      throw new BadInputException(
          "%s:%d: not valid YAML (%s); write `key: value` lines, indented with spaces"
              .formatted(
                  file,
                  broken.getProblemMark().getLine() + 1,
                  Words.safe(broken.getProblem()).replace('\n', ' ')));
    } catch (YAMLException broken) {
      throw new BadInputException(file + ": not valid YAML; write `key: value` lines");
    } catch (IllegalArgumentException | ClassCastException | IndexOutOfBoundsException tagged) {
      throw new BadInputException(
          file + ": a value does not fit its tag, such as !!int; leave the tag out");
    }
  }

  /** With aliases, a few lines can stand for endless or billions of values. */
  private static void requireFinite(InputFile file, @Nullable Object document) {
    List<@Nullable Object> level = Collections.singletonList(document);
    for (int depth = 0, values = 0; !level.isEmpty(); depth++) {
      if (depth > DEEPEST) {
        throw new BadInputException(
            file + ": an alias is inside its own anchor; write the value out");
      }
      List<@Nullable Object> next = new ArrayList<>();
      for (Object value : level) {
        if (value instanceof Map<?, ?> map) {
          next.addAll(map.keySet());
          next.addAll(map.values());
        } else if (value instanceof Collection<?> list) {
          next.addAll(list);
        } else if (value instanceof Object[] pair) {
          next.addAll(Arrays.asList(pair));
        }
        if (values + next.size() > MOST_VALUES) {
          throw new BadInputException(
              file
                  + ": its aliases stand for millions of values, or for themselves; write the values out");
        }
      }
      values += next.size();
      level = next;
    }
  }

  /**
   * The line of a fault: of the key that its reason names, within the value that these keys and
   * list indexes lead to. Failing that, it is the line of the last of them that the file has.
   *
   * @param overridden keys at the top level whose values did not come from the file
   */
  static Optional<Integer> lineOf(
      InputFile file, List<Object> path, String reason, Set<String> overridden) {
    Node node = new Yaml().compose(new StringReader(asTyped(file.text())));
    if (node instanceof MappingNode top) {
      top.getValue().removeIf(pair -> overridden.contains(key(pair)));
    }
    Node found = null;
    for (Object step : path) {
      if (step instanceof Integer index && node instanceof SequenceNode list) {
        node = list.getValue().get(index);
        found = node;
      } else {
        Optional<NodeTuple> pair = pairs(node).filter(each -> key(each).equals(step)).findFirst();
        node = pair.map(NodeTuple::getValueNode).orElse(null);
        found = pair.map(NodeTuple::getKeyNode).orElse(found);
      }
    }
    Node last = found;
    // One level down too, since a contract's keys may be grouped.
    return Stream.concat(pairs(node), pairs(node).flatMap(group -> pairs(group.getValueNode())))
        .filter(pair -> isNamed(key(pair), reason))
        .findFirst()
        .map(NodeTuple::getKeyNode)
        .or(() -> Optional.ofNullable(last))
        .map(start -> start.getStartMark().getLine() + 1);
  }

  private static boolean isNamed(String key, String reason) {
    return Stream.of(": %s ", ": %s:", " key '%s'")
        .anyMatch(form -> (": " + reason).contains(form.formatted(key)));
  }

  private static Stream<NodeTuple> pairs(@Nullable Node node) {
    return node instanceof MappingNode map ? map.getValue().stream() : Stream.empty();
  }

  private static String key(NodeTuple pair) {
    return pair.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
  }

  /**
   * Undoes what editors do to text: curled quotes around a value, no-break spaces, tabs to indent,
   * and the fence of a block that was copied from Markdown.
   */
  private static String asTyped(String text) {
    // Beside spaces, a tab's width would be a guess.
    String indented =
        text.contains("\n ")
            ? text
            : text.lines()
                .map(
                    line ->
                        " ".repeat(2 * (int) line.chars().takeWhile(mark -> mark == '\t').count())
                            + line.replaceFirst("^\t+", ""))
                .collect(joining("\n", "", "\n"));
    String spaced = indented.replace('\u00A0', ' ').replaceAll("(?m)^```\\w*$", "");
    return spaced.chars().anyMatch(mark -> mark >= '\u2018' && mark <= '\u201e')
        ? CURLED.matcher(spaced).replaceAll("'$1'")
        : spaced;
  }

  private static final class AsText extends Resolver {
    @Override
    protected void addImplicitResolvers() {
      addImplicitResolver(Tag.MERGE, MERGE, "<");
      addImplicitResolver(Tag.NULL, NULL, "~nN\0");
      addImplicitResolver(Tag.NULL, EMPTY, null);
    }
  }
}
