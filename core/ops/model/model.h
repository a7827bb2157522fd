#pragma once

namespace phaselens {

struct Operator;

const Operator& model_operator();

}  // namespace phaselens
