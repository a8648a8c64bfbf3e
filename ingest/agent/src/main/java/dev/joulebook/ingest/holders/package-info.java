/** Who holds a GPU and how busy it is, from exporters' labels, for scrapes and history alike. */
@NullMarked
package dev.joulebook.ingest.holders;

import org.jspecify.annotations.NullMarked;
