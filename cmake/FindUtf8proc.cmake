include(PlainLibrary)
cognate_find_plain_library(Utf8proc Utf8proc::Utf8proc utf8proc.h utf8proc)
