package dev.joulebook.ingest.importing.endpoints;

import dev.joulebook.ingest.importing.audit.Distribution;

/** A log as the client itself adds it up: every tracked request, whatever became of it. */
final class ClientView {
  final Distribution ttftMs = new Distribution(Distribution.Rule.LOWER);
  final Distribution tpotMs = new Distribution(Distribution.Rule.LOWER);
  final Distribution e2eMs = new Distribution(Distribution.Rule.LOWER);
  int phases;
  long startMarker;
  long lastCompletion;
  long issued;
  long completed;
  long failed;
  long brokenOff;
  long stoppedByServer;
  long outputTokens;
}
