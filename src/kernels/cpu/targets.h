// Must come before any Highway header. Limits the loops to the instruction sets that pay for their compile time, and
// to vectors whose size is known when compiling. A file may ask for more by defining COGNATE_MORE_TARGETS.
#pragma once

#ifndef COGNATE_MORE_TARGETS
#define COGNATE_MORE_TARGETS 0
#endif
#define HWY_DISABLED_TARGETS \
  ~(HWY_AVX3 | HWY_AVX2 | HWY_SSE2 | HWY_NEON | HWY_NEON_WITHOUT_AES | HWY_EMU128 | HWY_SCALAR | COGNATE_MORE_TARGETS)
