#pragma once

// Tells whether a source file must be read again.

#include "data/discover/corpus_files.h"
#include "infer/index.h"

namespace cognate::infer {

enum class Change : uint8_t { kNone, kStamp, kContent };

/// Brings the file's stamp and hash up to date. A fresh checkout changes every stamp, but few files' bytes.
Change note_change(const data::CorpusFile& source, IndexedFile& file);

/// After the file is read: forgets its hash if it has changed since `note_change`.
void confirm_content(const data::CorpusFile& source, IndexedFile& file);

}  // namespace cognate::infer
