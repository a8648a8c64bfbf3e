/** Values and text forms that every module shares: times, hashes, JSON, and the bad-input error. */
@NullMarked
package dev.joulebook.model;

import org.jspecify.annotations.NullMarked;
