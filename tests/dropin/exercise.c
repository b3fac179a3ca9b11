/* Uses PostgreSQL's five symbols as a C program would, whoever defines them. It checks that each
 * strategy is obeyed, and prints every result, for comparison with PostgreSQL's. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Strategy {
  int32_t min_input_size, max_input_size, min_comp_rate, first_success_by, good, drop;
} Strategy;

extern const Strategy* const PGLZ_strategy_default;
extern const Strategy* const PGLZ_strategy_always;
int32_t pglz_compress(const char* source, int32_t size, char* dest, const Strategy* strategy);
int32_t pglz_decompress(const char* source, int32_t size, char* dest, int32_t raw_size, bool whole);
int32_t pglz_maximum_compressed_size(int32_t raw_size, int32_t stream_size);

enum { MAX_SIZE = 20000 };

static char input[MAX_SIZE];
static char stream[MAX_SIZE + 4];
static char output[MAX_SIZE];

static void require(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

/* Random bytes, and after them runs of a few letters. */
static void fill(int random_size) {
  uint64_t state = 1;
  for (int at = 0; at < MAX_SIZE; ++at) {
    if (at < random_size || at % 7 == 0) state = state * 6364136223846793005U + 1;
    input[at] = (char)(state >> (at < random_size ? 56 : 61));
  }
}

static int32_t round_trip(int32_t size, const Strategy* strategy) {
  const int32_t stream_size = pglz_compress(input, size, stream, strategy);
  printf("%d:", stream_size);
  for (int at = 0; at < stream_size; ++at) printf("%02x", (unsigned char)stream[at]);
  printf("\n");
  if (stream_size < 0) return stream_size;

  require(pglz_decompress(stream, stream_size, output, size, true) == size, "decodes");
  require(memcmp(input, output, size) == 0, "gives the input");
  require(pglz_decompress(stream, stream_size - 1, output, size, true) == -1, "misses a byte");
  const int32_t needed = pglz_maximum_compressed_size(size / 9, stream_size);
  printf("%d\n", needed);
  require(pglz_decompress(stream, needed, output, size / 9, false) == size / 9, "gives a prefix");
  return stream_size;
}

static void print(const Strategy* rules) {
  printf("%d %d %d %d %d %d\n", rules->min_input_size, rules->max_input_size, rules->min_comp_rate,
         rules->first_success_by, rules->good, rules->drop);
}

int main(void) {
  print(PGLZ_strategy_default);
  print(PGLZ_strategy_always);

  fill(0);
  require(round_trip(MAX_SIZE, NULL) > 0, "a null strategy is the default");
  require(round_trip(-1, NULL) == -1, "a negative size");
  require(round_trip(0, PGLZ_strategy_always) == -1, "no input");
  require(round_trip(31, PGLZ_strategy_default) == -1, "min_input_size");
  require(round_trip(31, PGLZ_strategy_always) > 0, "no min_input_size");
  require(round_trip(1000, &(Strategy){0, 999, 0, 1024, 128, 10}) == -1, "max_input_size");
  require(round_trip(1000, &(Strategy){0, 1000, 95, 1024, 128, 10}) == -1, "min_comp_rate");
  require(round_trip(1000, &(Strategy){0, 1000, 0, 1024, 0, 10}) == -1, "match_size_good");
  require(round_trip(1000, &(Strategy){0, 1000, 30, 1024, 17, 50}) > 0, "a strategy of one's own");

  fill(1200);
  require(round_trip(MAX_SIZE, PGLZ_strategy_default) == -1, "first_success_by");
  require(round_trip(MAX_SIZE, PGLZ_strategy_always) > 0, "no first_success_by");
  require(round_trip(1200, PGLZ_strategy_always) == -1, "input that doesn't shrink");
  return 0;
}
