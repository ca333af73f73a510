#pragma once

#include <array>

#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// Traffic classes as they are to be written. A driver may adjust what `layout_of` gives.
struct ClassLayout {
  /// For the report.
  TrafficClasses desired;
  Ets::Tables tables;
  /// The classes from here up are not compared.
  std::size_t count = 0;
  /// Empty where the limit is left alone.
  std::array<std::optional<Rate>, 8> rates;
  bool zero_shares_are_unreadable = false;

  bool has_rates() const;
};

std::optional<ClassLayout> layout_of(const std::optional<TrafficClasses>& classes);

struct ClassSteps {
  std::optional<Step> ets;
  std::optional<Step> rates;
};

/// `problem`, unless empty, is why the driver cannot have this layout; then there are no steps.
ClassSteps compare_classes(const PortSnapshot& port, const std::optional<ClassLayout>& layout,
                           std::string problem, PlanBuilder& plan);

/// Those that hold a priority, and at least `count`.
TrafficClasses classes_in(const Ets::Tables& tables, const MaxRates& rates = {},
                          std::size_t count = 1);
/// Those that hold a priority or any bytes, and at least `count`.
std::vector<Buffer> buffers_in(const BufferLayout& layout, std::size_t count = 1);
/// `layout` with these buffers, and any further ones left at their size.
BufferLayout with_buffers(BufferLayout layout, const std::vector<Buffer>& buffers);

}  // namespace rdma_qos
