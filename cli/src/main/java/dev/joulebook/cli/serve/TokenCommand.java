package dev.joulebook.cli.serve;

import dev.joulebook.server.api.Role;
import dev.joulebook.server.api.TokenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "token",
    description = "Make a token for serve's HTTP API, and print it once. Only its hash is stored.")
public final class TokenCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "NAME",
      description = "Whose it is, such as nightly-ci; the log uses it.")
  String name = "";

  @Option(
      names = "--role",
      paramLabel = "ROLE",
      description = "read (the default), write or admin.")
  Role role = Role.READ;

  @Option(
      names = "--tokens",
      paramLabel = "FILE",
      required = true,
      description = "The file for serve --tokens. To revoke a token, delete its line.")
  Path file = Path.of("");

  @Override
  public Integer call() throws IOException {
    spec.commandLine().getOut().println(TokenFile.add(file, name, role));
    return 0;
  }
}
