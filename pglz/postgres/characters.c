#include "characters.h"

#include <access/heaptoast.h>
#include <lib/stringinfo.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <utils/builtins.h>

enum {
  /* Decoded text is counted while it is still in the cache. */
  BLOCK_SIZE = 32 * 1024,
  /* Fetches start at one chunk and double, so that a short read stays cheap. */
  MAX_CHUNKS_PER_FETCH = 32,
  MAX_UTF8_CHARACTER_SIZE = 4,
  /* Bytes counted at once, in a loop that compilers vectorise with one-byte counters. */
  UTF8_STRIDE = 240
};

/* Decodes a pglz value from its start, one block at a time. */
typedef struct Blocks {
  Value* value;
  libpglz_stream_decoder* decoder;
  char* block;
  size_t decoded_size;
  /* Stream bytes that are at hand, and not yet decoded. */
  const char* input;
  size_t input_size;
  /* For an external value. */
  char* chunks;
  size_t fetched_size;
} Blocks;

static void fetch_more(Blocks* blocks) {
  const size_t chunk_count =
      Min(blocks->fetched_size / TOAST_MAX_CHUNK_SIZE + 1, (size_t)MAX_CHUNKS_PER_FETCH);
  const libpglz_result result = value_read_stored(
      blocks->value, blocks->fetched_size, blocks->chunks, chunk_count * TOAST_MAX_CHUNK_SIZE);
  value_check(blocks->value, result);
  const size_t skipped = blocks->fetched_size == 0 ? STREAM_WORD_SIZE : 0;
  blocks->input = blocks->chunks + skipped;
  blocks->input_size = result.size - skipped;
  blocks->fetched_size += result.size;
}

/* Returns the size of the next block, which is 0 at the end of the value. */
static size_t next_block(Blocks* blocks) {
  const libpglz_toast_header* header = &blocks->value->header;
  const bool external = header->form == LIBPGLZ_FORM_EXTERNAL;
  while (blocks->decoded_size < header->raw_size) {
    CHECK_FOR_INTERRUPTS();
    size_t consumed = 0;
    size_t written = 0;
    const libpglz_status status =
        libpglz_stream_decoder_decode(blocks->decoder, blocks->input, blocks->input_size,
                                      blocks->block, BLOCK_SIZE, &consumed, &written);
    blocks->input += consumed;
    blocks->input_size -= consumed;
    blocks->decoded_size += written;
    if (written > 0) return written;

    if (status != LIBPGLZ_OK || !external || blocks->fetched_size == header->stored_size) {
      libpglz_result verdict = libpglz_stream_decoder_finish(blocks->decoder);
      verdict.position += external ? STREAM_WORD_SIZE : header->header_size;
      value_check(blocks->value, verdict);
      break;
    }
    fetch_more(blocks);
  }
  return 0;
}

static bool starts_utf8_character(char byte) {
  return (byte & 0xc0) != 0x80;
}

/* Moves from `at` past up to `*count` characters that start in the block, and subtracts them. The
 * result is beyond `size` if the last of them goes on in the next block. */
static size_t pass_characters(const char* block, size_t size, size_t at, size_t* count) {
  const int encoding = GetDatabaseEncoding();
  if (encoding == PG_UTF8 && at < size) {
    /* Stay clear of the block's last character, so that the loop below finds its end. */
    while (*count > UTF8_STRIDE && size - at >= UTF8_STRIDE + MAX_UTF8_CHARACTER_SIZE) {
      uint8 starts = 0;
      for (size_t i = 0; i < UTF8_STRIDE; ++i) starts += starts_utf8_character(block[at + i]);
      *count -= starts;
      at += UTF8_STRIDE;
    }
    while (at < size && !starts_utf8_character(block[at])) ++at;
  }
  /* In a server's encodings, the first byte tells a character's size. */
  for (; at<size&& * count> 0; --*count) at += pg_encoding_mblen(encoding, block + at);
  return at;
}

text* slice_characters(Value* value, size_t skip, size_t count) {
  const libpglz_toast_header* header = &value->header;
  const size_t decoder_size = libpglz_stream_decoder_memory_size();
  char* memory = palloc(decoder_size + BLOCK_SIZE + MAX_CHUNKS_PER_FETCH * TOAST_MAX_CHUNK_SIZE);
  Blocks blocks = {.value = value,
                   .decoder = libpglz_stream_decoder_init(memory, decoder_size, header->raw_size),
                   .block = memory + decoder_size,
                   .input = (const char*)value->datum + header->header_size,
                   .input_size = header->datum_size - header->header_size,
                   .chunks = memory + decoder_size + BLOCK_SIZE};

  StringInfoData slice;
  initStringInfo(&slice);
  appendStringInfoSpaces(&slice, VARHDRSZ);
  /* Where the slice begins and ends, as far as is known yet, counted from the current block. */
  size_t begin = 0;
  size_t end = 0;
  while (count > 0 || end > 0) {
    const size_t size = next_block(&blocks);
    if (size == 0) break;
    if (skip > 0) begin = end = pass_characters(blocks.block, size, end, &skip);
    if (skip == 0 && count > 0) end = pass_characters(blocks.block, size, end, &count);
    if (begin < size) {
      appendBinaryStringInfo(&slice, blocks.block + begin, (int)(Min(end, size) - begin));
    }
    begin -= Min(begin, size);
    end -= Min(end, size);
  }
  pfree(memory);
  SET_VARSIZE(slice.data, slice.len);
  return (text*)slice.data;
}

text* last_utf8_characters(Value* value, size_t count) {
  const size_t raw_size = value->header.raw_size;
  const size_t size = Min(Min(count, raw_size) * MAX_UTF8_CHARACTER_SIZE, raw_size);
  text* suffix = value_slice(value, raw_size - size, size);

  char* bytes = VARDATA(suffix);
  const size_t end = VARSIZE(suffix) - VARHDRSZ;
  size_t begin = end;
  while (begin > 0 && count > 0) count -= starts_utf8_character(bytes[--begin]);
  memmove(bytes, bytes + begin, end - begin);
  SET_VARSIZE(suffix, VARHDRSZ + end - begin);
  return suffix;
}
