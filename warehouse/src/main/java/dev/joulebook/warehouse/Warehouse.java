package dev.joulebook.warehouse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedSet;
import java.util.TreeSet;

/** A warehouse folder. Reading takes no lock, and a folder that does not exist reads as empty. */
public record Warehouse(Path folder) {
  public Warehouse {
    folder = folder.toAbsolutePath().normalize();
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new BadInputException(folder + " is a file; give --warehouse a folder");
    }
  }

  public boolean exists() {
    return Files.exists(folder.resolve(Catalog.FILE));
  }

  public Catalog catalog() {
    return Catalog.read(folder);
  }

  public Path tables() {
    return folder.resolve(Table.ROOT);
  }

  public Path path(TableFile file) {
    return folder.resolve(file.path());
  }

  /** Every committed file on disk, whether or not the catalog lists it yet. */
  public SortedSet<TableFile> scan() throws IOException {
    SortedSet<TableFile> found = new TreeSet<>();
    for (Table table : Table.values()) {
      scan(Table.ROOT + "/" + table.folder(), found);
    }
    return found;
  }

  // By name alone: a running job renames files under us, so one may be gone before it is examined.
  private void scan(String inside, SortedSet<TableFile> found) throws IOException {
    for (Path entry : Disk.list(folder.resolve(inside))) {
      String name = entry.getFileName().toString();
      if (name.matches("\\d{4}-\\d\\d-\\d\\d")) {
        scan(inside + "/" + name, found);
      } else {
        TableFile.at(inside + "/" + name).ifPresent(found::add);
      }
    }
  }
}
