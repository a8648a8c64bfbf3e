package dev.joulebook.warehouse.storage;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/**
 * A catalog's files with their statistics. It is stored as a few file lists, which never change,
 * and the changes since the last of them. Each list is at least twice as long as the next, so a
 * commit seldom writes more than its own changes, however many files there are.
 *
 * @param files all of them, in a map whose versions share their memory
 */
record FileIndex(TreePMap<TableFile, FileStats> files, List<FileList> lists, Changes recent) {
  static final FileIndex EMPTY = new FileIndex(TreePMap.empty(), List.of(), Changes.NONE);
  static final String FOLDER = "catalog";

  /** More recent changes than this become a list. */
  private static final int MOST_RECENT = 100;

  /** The files that were added or described anew, and those of earlier lists that were removed. */
  record Changes(TreePMap<TableFile, FileStats> added, TreePSet<TableFile> removed) {
    static final Changes NONE = new Changes(TreePMap.empty(), TreePSet.empty());

    int size() {
      return added.size() + removed.size();
    }

    TreePMap<TableFile, FileStats> appliedTo(TreePMap<TableFile, FileStats> files) {
      return files.isEmpty() ? added : files.minusAll(removed).plusAll(added);
    }

    /** These and then the later ones, as changes to some lists. */
    Changes then(Changes later, List<FileList> below) {
      List<TableFile> listed =
          later.removed.stream()
              .filter(file -> below.stream().anyMatch(list -> list.changes.added.containsKey(file)))
              .toList();
      return new Changes(
          later.appliedTo(added), removed.minusAll(later.added.keySet()).plusAll(listed));
    }
  }

  /** Changes that are stored under a key of their own. */
  record FileList(String key, Changes changes) {}

  static FileIndex of(List<FileList> lists) {
    TreePMap<TableFile, FileStats> files = TreePMap.empty();
    for (FileList list : lists) {
      files = list.changes.appliedTo(files);
    }
    return new FileIndex(files, lists, Changes.NONE);
  }

  FileIndex with(Map<TableFile, FileStats> added) {
    return changed(new Changes(Changes.NONE.added.plusAll(added), Changes.NONE.removed));
  }

  FileIndex without(Collection<TableFile> removed) {
    return changed(new Changes(Changes.NONE.added, Changes.NONE.removed.plusAll(removed)));
  }

  FileIndex changed(Changes changes) {
    return new FileIndex(changes.appliedTo(files), lists, recent.then(changes, lists));
  }

  /** The same files, with a new last list in the place of the recent changes if those are many. */
  FileIndex packed() {
    if (recent.size() <= MOST_RECENT) {
      return this;
    }
    List<FileList> kept = new ArrayList<>(lists);
    Changes merged = recent;
    while (!kept.isEmpty() && kept.get(kept.size() - 1).changes.size() < 2 * merged.size()) {
      merged = kept.remove(kept.size() - 1).changes.then(merged, kept);
    }
    kept.add(new FileList(FOLDER + "/files-" + UUID.randomUUID() + ".json", merged));
    return new FileIndex(files, List.copyOf(kept), Changes.NONE);
  }

  List<String> listKeys() {
    return lists.stream().map(FileList::key).toList();
  }
}
