include(PlainLibrary)
cognate_find_plain_library(TreeSitter TreeSitter::TreeSitter tree_sitter/api.h tree-sitter)
