#pragma once

#include <string>

#include "hub/http.h"

namespace cognate::hub {

/// The waits between the five tries of one request: as long as the server asks, or else twice the last.
class Retries {
 public:
  /// `subject` is what the log calls the thing asked for.
  Retries(const Environment& environment, std::string subject);

  /// Waits until it is time to try again. False, at once, if the tries are used up or the server asks for too long.
  bool wait_after(const Response& failed);
  /// The last try brought something new, so the next needs no wait, and all five are left.
  void note_progress() { failures_ = -1; }

 private:
  double first_wait_;
  std::string subject_;
  int failures_ = 0;
};

}  // namespace cognate::hub
