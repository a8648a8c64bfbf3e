package dev.joulebook.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.model.Words;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An answer on the terminal. */
public record AnswerPage(PrintWriter out, PrintWriter err) {
  /**
   * For programs, one part goes to {@code out} and the words to {@code err}. {@code only} names a
   * part.
   */
  public void print(Answer answer, Format format, @Nullable String only) {
    Answer.Part chosen = answer.part(requireNonNullElse(only, answer.main()));
    if (!format.isForPeople()) {
      chosen.rows().copyTo(format.to(out));
      printVerdict(answer, err, false);
      printNotes(answer, err, false);
      return;
    }
    boolean markdown = format == Format.MARKDOWN;
    boolean verdictFirst = markdown && answer.verdictFirst();
    if (verdictFirst) {
      List<String> lines = answer.verdict().lines().map(AnswerPage::escaped).toList();
      out.println("**" + lines.get(0) + "**\n");
      lines.stream().skip(1).forEach(line -> out.println(line + "\n"));
    }
    printTitle(answer, markdown);
    for (Answer.Part part : only == null ? answer.parts() : List.of(chosen)) {
      if (!part.shown().rows().isEmpty()) {
        out.println();
        if (!part.heading().isEmpty()) {
          out.println(
              markdown ? "### " + escaped(part.heading()) + "\n" : Words.safe(part.heading()));
        }
        part.shown().copyTo(new AlignedTable(out, markdown, "  "));
      }
    }
    out.println();
    if (!verdictFirst) {
      printVerdict(answer, out, markdown);
    }
    printNotes(answer, out, markdown);
  }

  /** The queries that give the same rows in any DuckDB over the warehouse. */
  public void printQueries(Answer answer) {
    answer.parts().stream()
        .map(Answer.Part::query)
        .distinct()
        .forEach(query -> out.println(Words.safe(query) + ";"));
  }

  private void printTitle(Answer answer, boolean markdown) {
    String[] lines = answer.title().split("\n", 2);
    out.println(markdown ? "## " + escaped(lines[0]) : Words.safe(lines[0]));
    if (lines.length > 1) {
      out.println(markdown ? "\n" + escaped(lines[1]) : Text.wrapped(lines[1], "  "));
    }
  }

  private static void printVerdict(Answer answer, PrintWriter to, boolean markdown) {
    answer
        .verdict()
        .lines()
        .forEach(line -> to.println(markdown ? escaped(line) + "\n" : Text.wrapped(line, "  ")));
  }

  private static void printNotes(Answer answer, PrintWriter to, boolean markdown) {
    to.print(markdown || answer.notes().isEmpty() ? "" : "\n");
    answer
        .notes()
        .forEach(note -> to.println("- " + (markdown ? escaped(note) : Text.wrapped(note, "  "))));
  }

  static String escaped(String text) {
    return Words.safe(text).replaceAll("[\\\\<*\\[]", "\\\\$0");
  }
}
