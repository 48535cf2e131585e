// Pretrains as a config says, through the installed library, and prints each step's loss.

#include <cognate/run.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  cognate::Run run = cognate::Run::pretrain(cognate::RunConfig::from_file(argv[1]));
  std::cout.precision(17);
  run.on_step([](const cognate::Metrics& metrics) {
    std::cout << "loss " << metrics.at("loss") << '\n' << std::flush;
  });
  run.execute();
  return 0;
} catch (const std::exception& error) {
  std::cout << "caught " << error.what() << '\n';
  return 3;
}
