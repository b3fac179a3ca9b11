// What programs that were linked against libpglz.so.0 rely on, on a 64-bit machine.
#include <cstddef>

#include "pglz/libpglz_heap.h"
#include "pglz/libpglz_toast.h"
#include "pglz/pglz.hpp"

static_assert(sizeof(libpglz_result) == 24);
static_assert(offsetof(libpglz_result, size) == 8);
static_assert(offsetof(libpglz_result, position) == 16);

static_assert(sizeof(libpglz_cancel) == 16);
static_assert(offsetof(libpglz_cancel, context) == 8);

static_assert(sizeof(libpglz_pg_strategy) == 24);
static_assert(offsetof(libpglz_pg_strategy, max_input_size) == 4);
static_assert(offsetof(libpglz_pg_strategy, min_comp_rate) == 8);
static_assert(offsetof(libpglz_pg_strategy, first_success_by) == 12);
static_assert(offsetof(libpglz_pg_strategy, match_size_good) == 16);
static_assert(offsetof(libpglz_pg_strategy, match_size_drop) == 20);

static_assert(sizeof(libpglz_compress_options) == 40);
static_assert(offsetof(libpglz_compress_options, restart_interval) == 8);
static_assert(offsetof(libpglz_compress_options, char_sign) == 16);
static_assert(offsetof(libpglz_compress_options, cancel) == 24);

static_assert(sizeof(libpglz_source) == 32);
static_assert(offsetof(libpglz_source, size) == 8);
static_assert(offsetof(libpglz_source, read) == 16);
static_assert(offsetof(libpglz_source, context) == 24);

static_assert(sizeof(libpglz_index) == 24);
static_assert(offsetof(libpglz_index, saved_size) == 8);
static_assert(offsetof(libpglz_index, raw_size) == 16);

static_assert(sizeof(libpglz_read_options) == 48);
static_assert(offsetof(libpglz_read_options, index) == 8);
static_assert(offsetof(libpglz_read_options, scratch) == 16);
static_assert(offsetof(libpglz_read_options, scratch_size) == 24);
static_assert(offsetof(libpglz_read_options, cancel) == 32);

static_assert(sizeof(libpglz_toast_header) == 56);
static_assert(offsetof(libpglz_toast_header, method) == 4);
static_assert(offsetof(libpglz_toast_header, header_size) == 8);
static_assert(offsetof(libpglz_toast_header, datum_size) == 16);
static_assert(offsetof(libpglz_toast_header, stored_size) == 24);
static_assert(offsetof(libpglz_toast_header, raw_size) == 32);
static_assert(offsetof(libpglz_toast_header, value_id) == 40);
static_assert(offsetof(libpglz_toast_header, table_id) == 48);

static_assert(sizeof(libpglz_toast_options) == 40);
static_assert(offsetof(libpglz_toast_options, max_size) == 8);
static_assert(offsetof(libpglz_toast_options, fetch) == 16);
static_assert(offsetof(libpglz_toast_options, context) == 24);
static_assert(offsetof(libpglz_toast_options, chunk_size) == 32);

static_assert(sizeof(libpglz_toast_store_options) == 40);
static_assert(offsetof(libpglz_toast_store_options, byte_order) == 8);
static_assert(offsetof(libpglz_toast_store_options, threshold) == 16);
static_assert(offsetof(libpglz_toast_store_options, value_id) == 24);
static_assert(offsetof(libpglz_toast_store_options, table_id) == 32);

static_assert(sizeof(libpglz_toast_page_image) == 24);
static_assert(offsetof(libpglz_toast_page_image, flags) == 4);
static_assert(offsetof(libpglz_toast_page_image, hole_offset) == 8);
static_assert(offsetof(libpglz_toast_page_image, hole_length) == 16);

static_assert(sizeof(libpglz_toast_salvage_sink) == 24 && sizeof(pglz::toast::SalvageSink) == 24);
static_assert(sizeof(libpglz_toast_salvage_report) == 72);
static_assert(sizeof(pglz::toast::SalvageReport) == 72);
static_assert(sizeof(libpglz_toast_image_header) == 40 && sizeof(pglz::toast::ImageHeader) == 40);
static_assert(sizeof(libpglz_heap_format) == 24 && sizeof(pglz::heap::Format) == 24);
static_assert(sizeof(libpglz_heap_tuple) == 40 && sizeof(pglz::heap::Tuple) == 40);
static_assert(sizeof(libpglz_heap_chunk) == 32 && sizeof(pglz::heap::Chunk) == 32);
static_assert(sizeof(libpglz_heap_type) == 24 && sizeof(pglz::heap::Type) == 24);
static_assert(sizeof(libpglz_heap_field) == 24 && sizeof(pglz::heap::Field) == 24);

static_assert(sizeof(pglz::ConstBytes) == 16);
static_assert(sizeof(pglz::Result) == 24);
static_assert(sizeof(pglz::Cancel) == 16);
static_assert(sizeof(pglz::Source) == 32);
static_assert(sizeof(pglz::Strategy) == 24);
static_assert(sizeof(pglz::CompressOptions) == 64);
static_assert(sizeof(pglz::Compressor) == 88);
static_assert(sizeof(pglz::StreamDecoder) == 16);
static_assert(sizeof(pglz::StreamDecoder::Step) == 24);
static_assert(sizeof(pglz::SeekIndex) == 16);
static_assert(sizeof(pglz::ReadOptions) == 48);
static_assert(sizeof(pglz::Place) == 16);
static_assert(sizeof(pglz::toast::Header) == 56);
static_assert(sizeof(pglz::toast::Chunks) == 24);
static_assert(sizeof(pglz::toast::Options) == 40);
static_assert(sizeof(pglz::toast::StoreOptions) == 96);
static_assert(sizeof(pglz::toast::PageImage) == 24);
