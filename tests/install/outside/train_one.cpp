// Pretrains as each config says in turn, through the installed library, and prints each step's loss.

#include <cognate/run.h>

#include <iostream>

int main(int argc, char** argv) try {
  std::cout.precision(17);
  for (int i = 1; i < argc; ++i) {
    cognate::Run run = cognate::Run::pretrain(cognate::RunConfig::from_file(argv[i]));
    run.on_step([](const cognate::Metrics& metrics) {
      std::cout << "loss " << metrics.at("loss") << '\n' << std::flush;
    });
    run.on_lost_rank([](const std::string& message) { throw std::runtime_error("told that " + message); });
    run.execute();
  }
  return 0;
} catch (const std::exception& error) {
  std::cout << "caught " << error.what() << '\n';
  return 3;
}
