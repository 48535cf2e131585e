// Linked with the command's own main, this makes `cognate-examples`: the command with one more encoder and one more
// task. In the product, these two lines would stand in src/models/registry.cpp and src/tasks/registry.cpp.

#include "models/family.h"
#include "tasks/spec.h"

namespace cognate::models {
COGNATE_LIST_FAMILY(pre_norm_family);
}

namespace cognate::tasks {
COGNATE_LIST_TASK(classify_spec);
}
