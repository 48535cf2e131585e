include(PlainLibrary)
cognate_find_plain_library(xxHash xxHash::xxhash xxhash.h xxhash)
