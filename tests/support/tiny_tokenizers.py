"""Small tokenizers of each family, made by the libraries that own them."""

import sentencepiece
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from awkward_text import PARTS
from harness import FUNCTIONS, read_rows

PROGRAMS = [row["code"] for row in read_rows(FUNCTIONS)]


def byte_level():
    """As RoBERTa's."""
    library = Tokenizer(models.BPE())
    library.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=600,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", AddedToken("<mask>", lstrip=True, special=True)],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    library.train_from_iterator(PROGRAMS + 3 * PARTS, trainer)
    library.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return library


def word_piece(lowercase=True):
    """As BERT's."""
    library = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    library.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    library.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(vocab_size=600, special_tokens=special, show_progress=False)
    library.train_from_iterator(PROGRAMS + PARTS, trainer)
    library.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return library


def contracode_pieces(path, vocab_size=200):
    """Writes a SentencePiece model laid out as ContraCode's to `path`, which ends in .model."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter("\n".join(PROGRAMS).split("\n")),
        model_prefix=path.with_suffix(""),
        vocab_size=vocab_size,
        unk_piece="[UNK]",
        user_defined_symbols=["[CLS]", "[SEP]", "[MASK]", "[EOL]", "[URL]"],
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_file=str(path))
