include(PlainLibrary)
cognate_find_plain_library(SentencePiece SentencePiece::SentencePiece sentencepiece_processor.h
                           sentencepiece_train sentencepiece)
