#pragma once

#include <vector>

#include "core/base/progress.h"
#include "core/inference/download.h"
#include "core/inference/pretrained.h"

namespace phaselens {

// huggingface.co, or the mirror that HF_ENDPOINT names, as an address to show.
std::string model_hub();

// Puts the network in the cache: from the hub, or from a folder with a copy of the publisher's files. A file
// appears only once its SHA-256 is right, and one that is there and right is kept. Gives warnings.
// Throws Cancelled or Error, which is DownloadFailed where a copy would help.
std::vector<std::string> fetch_pretrained(const Pretrained& network, const std::string& copy_folder = {},
                                          const Progress& progress = {});

}  // namespace phaselens
