// The whole C++ interface.
#pragma once

#include "pglz/decode.hpp"
#include "pglz/encode.hpp"
#include "pglz/index.hpp"
#include "pglz/runtime.hpp"
#include "pglz/slice.hpp"
#include "pglz/stream.hpp"
#include "pglz/toast.hpp"
