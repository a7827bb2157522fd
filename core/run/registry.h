#pragma once

#include "core/run/operator.h"

namespace phaselens {

// The operators that a program offers, and the code for their methods.
class Registry {
 public:
  explicit Registry(MethodRegistry methods = {}) : methods_(std::move(methods)) {}

  // It must outlive the registry.
  void add(const Operator& added);

  // In the window's order.
  std::span<const Operator* const> operators() const { return operators_; }
  // Null if there is none.
  const Operator* find(std::string_view id) const;
  // These throw Error if there is none.
  const Operator& get(std::string_view id) const;
  const Operator& of(const Settings& settings) const { return get(settings.spec().id); }

  const MethodRegistry& methods() const { return methods_; }
  // False if the chosen method exists only on the other family.
  bool runs_on(const Settings& settings, Family family) const;

 private:
  std::vector<const Operator*> operators_;
  MethodRegistry methods_;
};

}  // namespace phaselens
