include(PlainLibrary)
cognate_find_plain_library(PCRE2 PCRE2::PCRE2 pcre2.h pcre2-8)
