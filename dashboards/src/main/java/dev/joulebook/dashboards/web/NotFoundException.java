package dev.joulebook.dashboards.web;

/** An address names something that the warehouse does not hold. */
final class NotFoundException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  NotFoundException(String message) {
    super(message, null, false, false);
  }
}
