#pragma once

#include "core/formats/recording/recording.h"
#include "core/profile/excerpt.h"

namespace phaselens {

// One page that needs no other file and runs no script. The recording gives the machine, and a trace's name.
std::string html_report(const Profile& profile, const Recording& about);
std::string html_report(const Excerpt& part, const Recording& about);

}  // namespace phaselens
