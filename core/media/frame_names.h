#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// What a file's name says about its frame and about what it holds.

namespace phaselens {

// The name's numbers without leading zeros, and its words other than those that say what it holds.
std::string frame_key(const std::string& path);

// In seconds, where the name has a time since 1970.
std::optional<double> frame_time(const std::string& path);

// These go by the last part of the path. Truth is depth too.
bool names_depth(const std::string& path);
bool names_truth(const std::string& path);

// Finds the files that are of a picture's frame: by name, else by key, else the nearest in time.
class FrameNames {
 public:
  // A file further than this from a picture is not of its frame.
  static constexpr double kFarthestSeconds = 0.5;

  struct Match {
    std::vector<int> files;
    std::optional<double> seconds_apart = {};  // where they were paired by time
  };

  explicit FrameNames(const std::vector<std::string>& files);

  Match find(const std::string& picture) const;
  std::vector<int> find_key(const std::string& key) const;

 private:
  std::multimap<std::string, int> by_name_;
  std::multimap<std::string, int> by_key_;
  std::multimap<double, int> by_time_;
};

}  // namespace phaselens
