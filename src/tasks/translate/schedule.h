#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cognate::tasks {

/// A weight that changes in a line between some steps, and stays as it is before the first and after the last.
class Schedule {
 public:
  /// One weight, or several `STEP:WEIGHT` with rising steps. No weight is below 0.
  static std::optional<Schedule> parse(std::span<const std::string> points);

  double at(int64_t step) const;
  bool is_always_zero() const;

 private:
  struct Point {
    int64_t step;
    double weight;
  };

  std::vector<Point> points_;
};

}  // namespace cognate::tasks
