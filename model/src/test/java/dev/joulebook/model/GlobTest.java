package dev.joulebook.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource({
    "node-1,node-1,true",
    "node-1,node-10,false",
    "*,anything,true",
    "ml-*,ml-,true",
    "ml-*,xml-1,false",
    "a*a,a,false",
    "*-prod-*,eu-prod-2,true",
    "a.c*,abcd,false"
  })
  void onlyAStarMatchesOtherText(String glob, String name, boolean matches) {
    assertThat(new Glob(glob).matches(name)).isEqualTo(matches);
  }

  @Test
  void aPlainNameIsTheMostSpecific() {
    assertThat(
            Stream.of("*", "h1*", "h*", "h")
                .map(Glob::new)
                .sorted(Glob.MOST_SPECIFIC_FIRST)
                .map(Glob::text))
        .containsExactly("h", "h1*", "h*", "*");
  }
}
