// use_one MODEL ROWS SOURCES OUTPUT: exports a model, and scores, searches and finds clones with the export.

#include <cognate/clones.h>
#include <cognate/evaluate.h>
#include <cognate/export.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 5) return 1;
  std::cout.precision(17);
  const char* model = argv[4];
  cognate::export_model(argv[1], model);
  cognate::EvaluateOptions options;
  options.task = "clones";
  const cognate::Evaluation scored = cognate::evaluate(model, {argv[2]}, options);
  std::cout << "result " << scored.scores.at("map_at_r") << ' ' << scored.baselines.at("tfidf").at("map_at_r") << '\n';
  const cognate::SearchResult nearest = cognate::search_text(model, {argv[3]}, "parse").front();
  std::cout << "result " << nearest.function.name << '\n';
  for (const cognate::CloneGroup& group : cognate::find_clones(model, {argv[3]}).groups)
    std::cout << "result " << group.functions.front().name << ' ' << group.functions.back().name << '\n';
  return 0;
} catch (const cognate::BadInput& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
