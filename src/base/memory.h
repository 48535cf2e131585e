#pragma once

#include <cstdint>

namespace cognate {

/// The memory that this process holds now; 0 where the system does not say.
uint64_t resident_bytes();

/// Makes the allocator keep freed memory for reuse. Otherwise each step returns its large buffers to the system, and
/// the next one faults them in again. Affects the whole process.
void keep_freed_memory();

}  // namespace cognate
