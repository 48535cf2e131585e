// pickle_dump whole|list FILE: prints each pickle of the file, or each element of its list, for tests in Python.

#include <fcntl.h>

#include "pickle/pickle.h"
#include "show.h"

int main(int argc, char** argv) try {
  using namespace cognate;
  if (argc != 3) return 1;
  const File file(argv[2], O_RDONLY);
  pickle::FileSource source(file);
  if (std::string_view(argv[1]) == "list") {
    pickle::ListReader reader(source, argv[2], {});
    while (const pickle::Value* element = reader.next()) fmt::print("{}\n", pickle::show(element));
  }
  while (source.position() < file.size()) fmt::print("{}\n", pickle::show(&pickle::Document(source, argv[2]).root()));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
