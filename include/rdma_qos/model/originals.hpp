#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "rdma_qos/model/settings.hpp"
#include "rdma_qos/model/value.hpp"

namespace rdma_qos {

/// Numbers that a driver reads and writes as part of a setting, and that its value does not show.
using Knobs = std::map<std::string, std::uint64_t>;

/// The name of a particular that belongs to an interface which ports may share, such as a bond.
std::string link_knob(int link_index, std::string_view what);
bool is_about_a_link(const std::string& particular);

/// What a device had before the first change, in more detail than a profile can say. It is kept as
/// named numbers, so that a setting of many parts can be learnt a part at a time.
class Originals {
 public:
  Originals() = default;
  explicit Originals(Knobs numbers) : numbers_(std::move(numbers)) {}

  /// These pass over whatever is known already.
  void add(Setting setting, const Value& value);
  void add(const Knobs& knobs);

  void erase(Scope scope);

  /// `monostate` if it is not known.
  [[nodiscard]] Value value(Setting setting) const;

  template <typename T>
  [[nodiscard]] std::optional<T> get(Setting setting) const {
    const Value found = value(setting);
    return std::holds_alternative<T>(found) ? std::optional(std::get<T>(found)) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::uint64_t> number(const std::string& name) const;
  [[nodiscard]] const Knobs& numbers() const { return numbers_; }
  [[nodiscard]] bool empty() const { return numbers_.empty(); }

  bool operator==(const Originals&) const = default;

 private:
  Knobs numbers_;
};

}  // namespace rdma_qos
