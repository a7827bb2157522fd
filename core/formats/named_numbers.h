#pragma once

#include <map>
#include <string>
#include <vector>

namespace phaselens {

// The numbers that go with each name in a file, with the names in lower case. Numbers with no name go under
// "".
using NamedNumbers = std::map<std::string, std::vector<double>>;

// Reads plain text, YAML (also OpenCV's), JSON or .npy. A matrix is flattened in the order in which it is
// written. Where YAML or JSON has a name twice, the first counts. Throws Error, naming the file.
NamedNumbers read_named_numbers(const std::string& path);

}  // namespace phaselens
