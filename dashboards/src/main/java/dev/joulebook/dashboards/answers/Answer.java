package dev.joulebook.dashboards.answers;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Rows;
import java.util.List;

/**
 * One answer, ready for any medium. All text is plain, and may hold users' names.
 *
 * @param title its first line names the answer; a second may say what its points share
 * @param parts its tables, in reading order
 * @param main the name of the part that a program most likely wants
 * @param verdict what follows from the tables, in a few sentences
 * @param notes what limits the verdict
 * @param failed whether a gate did not pass
 * @param verdictFirst whether a document opens with the verdict, as one for a pull request should
 */
public record Answer(
    String title,
    List<Part> parts,
    String main,
    String verdict,
    List<String> notes,
    boolean failed,
    boolean verdictFirst) {
  public Answer(
      String title,
      List<Part> parts,
      String main,
      String verdict,
      List<String> notes,
      boolean failed) {
    this(title, parts, main, verdict, notes, failed, false);
  }

  /**
   * One table.
   *
   * @param query the SQL that gives {@code rows}
   * @param rows exact, with every column of the macro
   * @param shown rounded and worded for people; its cells are strings, and it may have no rows
   */
  public record Part(String name, String heading, String query, Rows rows, Rows shown) {
    Part showing(String otherName, String otherHeading, Rows otherShown) {
      return new Part(otherName, otherHeading, query, rows, otherShown);
    }
  }

  public Part part(String name) {
    return parts.stream()
        .filter(part -> part.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "this answer has no part %s; it has %s"
                        .formatted(
                            Words.quote(name),
                            parts.stream().map(Part::name).collect(joining(", ")))));
  }
}
