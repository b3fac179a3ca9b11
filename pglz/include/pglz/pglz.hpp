// The whole C++ interface.
//
// All compressed input is untrusted. Callers own every buffer and pad none; input and output must
// not overlap. Nothing throws. Any number of threads may call any function, but a Compressor or a
// StreamDecoder serves one thread at a time.
#pragma once

#include "pglz/decode.hpp"
#include "pglz/encode.hpp"
#include "pglz/heap.hpp"
#include "pglz/index.hpp"
#include "pglz/jsonb.hpp"
#include "pglz/recover.hpp"
#include "pglz/runtime.hpp"
#include "pglz/slice.hpp"
#include "pglz/stream.hpp"
#include "pglz/toast.hpp"
#include "pglz/toast_reader.hpp"
