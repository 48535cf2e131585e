#pragma once

#include "syntax/language.h"

// clang-format off
namespace cognate::syntax {
namespace cpp { Language facts(); Language c_facts(); }
namespace csharp { Language facts(); }
namespace go { Language facts(); }
namespace java { Language facts(); }
namespace php { Language facts(); }
namespace python { Language facts(); }
namespace ruby { Language facts(); }
namespace rust { Language facts(); }
namespace typescript { Language facts(); Language tsx_facts(); }
namespace javascript {
Language facts();
/// What JavaScript has in common with the languages that extend it.
Language shared_facts(std::string_view name, const TSLanguage* grammar);
}  // namespace javascript
}  // namespace cognate::syntax
// clang-format on
