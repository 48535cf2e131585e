#include "tasks/translate/schedule.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace cognate::tasks {
namespace {

template <typename Number>
bool read_whole_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= 0 && std::isfinite(static_cast<double>(number));
}

}  // namespace

std::optional<Schedule> Schedule::parse(std::span<const std::string> points) {
  Schedule schedule;
  for (const std::string_view text : points) {
    const size_t colon = text.find(':');
    const bool has_step = colon != std::string_view::npos;
    Point point{};
    if (has_step ? !read_whole_number(text.substr(0, colon), point.step) : points.size() > 1) return std::nullopt;
    if (!read_whole_number(text.substr(has_step ? colon + 1 : 0), point.weight)) return std::nullopt;
    if (!schedule.points_.empty() && point.step <= schedule.points_.back().step) return std::nullopt;
    schedule.points_.push_back(point);
  }
  return points.empty() ? std::nullopt : std::optional(schedule);
}

double Schedule::at(int64_t step) const {
  const auto next = std::ranges::upper_bound(points_, step, {}, &Point::step);
  if (next == points_.begin()) return next->weight;
  const Point& last = *std::prev(next);
  if (next == points_.end()) return last.weight;
  return std::lerp(last.weight, next->weight,
                   static_cast<double>(step - last.step) / static_cast<double>(next->step - last.step));
}

bool Schedule::is_always_zero() const {
  return std::ranges::all_of(points_, [](const Point& point) { return point.weight == 0; });
}

}  // namespace cognate::tasks
