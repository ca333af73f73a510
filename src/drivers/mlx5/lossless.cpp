#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "drivers/mlx5/mlx5.hpp"
#include "rdma_qos/drivers/common/classes.hpp"

namespace rdma_qos {
namespace {

using BufferMap = std::array<std::uint8_t, Priority::kCount>;
using BufferSizes = std::array<std::uint32_t, 8>;

/// The driver rounds sizes down to cells, whose size it does not tell.
constexpr std::array<std::uint32_t, 4> kCellSizes{128, 256, 512, 1024};
constexpr std::uint64_t kSlowestMegabits = 40'000;
constexpr unsigned kLeastMaxMtu = 9216;

bool is_rounding_of(std::uint32_t actual, std::uint32_t desired) {
  return actual == desired || std::ranges::any_of(kCellSizes, [&](std::uint32_t cell) {
           return actual == desired - desired % cell && actual != 0;
         });
}

std::uint64_t sum_of(const BufferSizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
}

bool holds_any(const BufferMap& map, std::size_t buffer, PrioritySet priorities) {
  return !(priorities_at(map, buffer) & priorities).empty();
}

/// One buffer for all, or two equal ones of which the second has the PFC priorities.
bool is_sized_by_firmware(const BufferLayout& layout, PrioritySet pfc) {
  return priorities_at(layout.buffer_of_priority, layout.buffer_of_priority[0]) ==
             PrioritySet::all() ||
         (priorities_at(layout.buffer_of_priority, 1) == pfc && layout.bytes[0] == layout.bytes[1]);
}

/// One moment between the first write and the last.
struct Stage {
  BufferMap map;
  PrioritySet lossless;
};

/// A port's way from the buffers, PFC and cable that it has to those that it should have.
struct BufferChange {
  BufferLayout from;
  BufferLayout to;
  PrioritySet pfc_before;
  PrioritySet pfc_after;
  /// With global pause on, every buffer in use is lossless.
  bool paused_before = false;
  bool paused_after = false;
  unsigned cable_before = 0;
  unsigned cable_after = 0;
  Mlx5Link link;

  std::string shortage() const {
    const std::uint32_t needed = mlx5_lossless_bytes(link, cable_after);
    for (std::size_t buffer = 0; buffer < to.bytes.size(); ++buffer) {
      if (holds_any(to.buffer_of_priority, buffer, paused_after ? PrioritySet::all() : pfc_after) &&
          to.bytes[buffer] < needed) {
        return fmt::format(
            "buffer {} is lossless and has {} bytes, but needs {} at {}/s with MTU {} and {} m of "
            "cable",
            buffer, to.bytes[buffer], needed,
            to_string(Rate{std::max(link.speed.kilobits_per_second, kSlowestMegabits * 1000)}),
            link.mtu, cable_after);
      }
    }
    return {};
  }

  /// Sizes that the driver accepts at every stage, if the port has the room.
  std::optional<BufferSizes> sizes_on_the_way(const Stage& middle) const {
    const Stage first{from.buffer_of_priority, paused_before ? PrioritySet::all() : pfc_before};
    const Stage last{to.buffer_of_priority, pfc_after};
    BufferSizes least{};
    BufferSizes sizes{};
    for (std::size_t buffer = 0; buffer < sizes.size(); ++buffer) {
      least[buffer] = std::min(from.bytes[buffer], to.bytes[buffer]);
      for (const Stage& stage : {first, middle, last}) {
        if (holds_any(stage.map, buffer, stage.lossless)) {
          least[buffer] = std::max(least[buffer],
                                   mlx5_lossless_bytes(link, std::max(cable_before, cable_after)));
        }
      }
      sizes[buffer] = std::max({least[buffer], from.bytes[buffer], to.bytes[buffer]});
    }
    // Buffers grow first and shrink last, as far as there is room for both.
    for (std::size_t buffer = 0; buffer < sizes.size() && !has_room_for(sizes); ++buffer) {
      const std::uint64_t excess = sum_of(sizes) - from.total_bytes;
      sizes[buffer] -= static_cast<std::uint32_t>(
          std::min<std::uint64_t>(excess, sizes[buffer] - least[buffer]));
    }
    return has_room_for(sizes) ? std::optional(sizes) : std::nullopt;
  }

  bool has_room_for(const BufferSizes& sizes) const {
    return from.total_bytes == 0 || sum_of(sizes) <= from.total_bytes;
  }
};

std::optional<Step> buffer_step(const char* description, const BufferLayout& before,
                                const BufferLayout& after) {
  if (before == after) {
    return std::nullopt;
  }
  return Step{
      .description = fmt::format("{}: {}", description, to_string(Value(buffers_in(after)))),
      .action = SetBuffers{after},
      .serves = {Setting::kBuffers}};
}

/// The driver checks a new mapping against the old sizes, and a new PFC mask against both. Returns
/// false if no order of writes would pass.
bool plan_buffer_change(const BufferChange& change, const std::optional<Step>& pfc,
                        StepChain& chain) {
  const BufferLayout& from = change.from;
  const BufferLayout& to = change.to;
  const PrioritySet lossless_at_remap =
      change.paused_before && change.paused_after ? PrioritySet::all() : change.pfc_before;
  std::optional<BufferSizes> sizes =
      change.sizes_on_the_way({to.buffer_of_priority, lossless_at_remap});
  const bool remap_first = sizes.has_value();
  if (!remap_first) {
    sizes = change.sizes_on_the_way({from.buffer_of_priority, change.pfc_after});
  }
  if (!sizes) {
    return false;
  }
  const bool only_resizes = from.buffer_of_priority == to.buffer_of_priority && !pfc;
  const BufferLayout grown{from.buffer_of_priority, only_resizes ? from.bytes : *sizes,
                           from.total_bytes};
  const BufferLayout remapped{to.buffer_of_priority, grown.bytes, from.total_bytes};
  chain.then(buffer_step("make room in the buffers", from, grown));
  chain.then(remap_first ? std::nullopt : pfc);
  chain.then(buffer_step("move priorities between buffers", grown, remapped));
  chain.then(remap_first ? pfc : std::nullopt);
  chain.then(buffer_step("give the buffers their sizes", remapped, to));
  return true;
}

/// The cable length travels in the PFC structure.
void add_cable_length(const Pfc& pfc, std::optional<Step>& step, PlanBuilder& plan) {
  const auto metres = plan.desired().get<std::uint64_t>(Setting::kCableLength);
  if (plan.compare<std::uint64_t>(Setting::kCableLength, std::uint64_t{pfc.delay})) {
    if (!step) {
      step = Step{.action = SetPfc{pfc}};
    }
    step->description += fmt::format("{}cable_length to {} m",
                                     step->serves.empty() ? "set " : " and ", metres.value());
    step->serves.insert(Setting::kCableLength);
    std::get<SetPfc>(step->action).value.delay = static_cast<std::uint16_t>(metres.value());
  }
  plan.mark_from_driver(Setting::kCableLength);
  if (Row* const row = plan.row(Setting::kCableLength);
      row != nullptr && row->status() == Status::kOk && !plan.desired().has(Setting::kBuffers)) {
    row->condition.reason = "it has no effect while the firmware sizes the buffers";
  }
}

BufferChange buffer_change_of(const PortSnapshot& port, const Mlx5Link& link,
                              const Desired& desired) {
  const Pfc& pfc = port.dcb->pfc.value();
  const BufferLayout& layout = port.dcb->buffers.value();
  const bool paused = port.pause && port.pause->is_on();
  const PrioritySet pfc_after = desired.pfc().value_or(pfc.enabled);
  const std::optional<GlobalPause> pause = desired.get<GlobalPause>(Setting::kGlobalPause);
  return {.from = layout,
          .to = with_buffers(
              layout,
              desired.get<std::vector<Buffer>>(Setting::kBuffers).value_or(std::vector<Buffer>{})),
          .pfc_before = pfc.enabled,
          .pfc_after = pfc_after,
          .paused_before = paused,
          .paused_after = pause ? pause->is_on() : paused && pfc_after == pfc.enabled,
          .cable_before = pfc.delay,
          .cable_after = static_cast<unsigned>(
              desired.get<std::uint64_t>(Setting::kCableLength).value_or(pfc.delay)),
          .link = link};
}

/// Returns whether it has dealt with the PFC step.
bool plan_buffers(const BufferChange& change, std::optional<Step>& pfc, StepChain& chain,
                  PlanBuilder& plan) {
  const auto desired = plan.desired().get<std::vector<Buffer>>(Setting::kBuffers);
  const bool differs = plan.compare(
      Setting::kBuffers,
      Reading<std::vector<Buffer>>(buffers_in(change.from, desired ? desired->size() : 1)), [&] {
        return change.from.buffer_of_priority == change.to.buffer_of_priority &&
               std::ranges::equal(change.from.bytes, change.to.bytes, is_rounding_of);
      });
  const std::string shortage = change.shortage();
  if (pfc) {
    pfc->hint = shortage;
  }
  if (!desired && change.link.mtu != 0 && !is_sized_by_firmware(change.from, change.pfc_before)) {
    plan.note_short_buffer(shortage);
  }
  if (desired && !shortage.empty()) {
    plan.refuse(Setting::kBuffers, shortage, "give it that size in the profile");
  } else if (differs && !change.has_room_for(change.to.bytes)) {
    plan.refuse(Setting::kBuffers,
                fmt::format("the buffers would have {} bytes in all, and the port has {}",
                            sum_of(change.to.bytes), change.from.total_bytes),
                "make them smaller; one that is not listed keeps its size");
  } else if (differs) {
    if (plan_buffer_change(change, pfc, chain)) {
      return true;
    }
    plan.refuse(Setting::kBuffers,
                "the port lacks the room to hold both the old and the new lossless buffers",
                "change the buffers in two steps");
    // The driver would turn PFC on, and only then find its buffer too small.
    plan.hold(pfc ? pfc->serves : SettingSet(), {Status::kPending, "it waits for buffers"});
    return true;
  } else if (desired && !pfc && plan.drifted(Setting::kMtu)) {
    // Thresholds follow the MTU only at a PFC write. An equal mask leaves the link alone.
    pfc = Step{.description = "work out the buffers' thresholds again",
               .action = SetPfc{{change.pfc_before}},
               .serves = {Setting::kMtu}};
  }
  return false;
}

}  // namespace

Mlx5Link read_mlx5_link(const ReadContext& context, const PortSnapshot& port) {
  const Desired& desired = context.desired;
  const Reading<Pfc> pfc = port.part(&DcbState::pfc);
  const Reading<BufferLayout> buffers = port.part(&DcbState::buffers);
  const bool is_tuned = desired.has(Setting::kBuffers) || desired.has(Setting::kCableLength) ||
                        (pfc && buffers && !is_sized_by_firmware(*buffers, pfc->enabled));
  if (!is_tuned && (!pfc || desired.pfc().value_or(pfc->enabled) == pfc->enabled)) {
    return {};
  }
  const LinkState state = context.kernel.link(context.nic.link.value().index).value_or({});
  // The speed costs a firmware command.
  return {
      is_tuned
          ? context.ask([&] { return context.kernel.link_speed(*context.nic.link); }).value_or({})
          : Rate{},
      static_cast<unsigned>(desired.get<std::uint64_t>(Setting::kMtu).value_or(state.mtu)),
      state.max_mtu};
}

std::uint32_t mlx5_lossless_bytes(const Mlx5Link& link, unsigned cable_metres) {
  const std::uint64_t megabits = std::max(link.speed.kilobits_per_second / 1000, kSlowestMegabits);
  const std::uint64_t headroom =
      (301 + 216 * cable_metres / 100) * megabits / 1000 + 272 * link.mtu / 100;
  const std::uint64_t cell = kCellSizes.front();
  const std::uint64_t bytes = headroom + std::max(link.max_mtu, kLeastMaxMtu) + cell;
  return static_cast<std::uint32_t>((bytes + cell - 1) / cell * cell);
}

void plan_mlx5_lossless(const PortSnapshot& port, const Mlx5Link& link, PlanBuilder& plan) {
  FlowControlSteps steps = compare_flow_control(port, plan);
  for (std::optional<Step>* pause : {&steps.pause_off, &steps.pause_on}) {
    if (*pause) {
      (*pause)->may_interrupt = false;
    }
  }
  StepChain(plan).then(steps.pause_off);
  const PrioritySet pfc_now = port.part(&DcbState::pfc).value_or({}).enabled;
  if (steps.pause_on && !plan.desired().pfc() && !pfc_now.empty()) {
    plan.refuse(Setting::kGlobalPause, "turning it on would clear the PFC that the profile keeps",
                "set pfc: off, or global_pause: keep");
    steps.pause_on.reset();
  }

  StepChain chain(plan);
  const Reading<Pfc> pfc = port.part(&DcbState::pfc);
  const Reading<BufferLayout> buffers = port.part(&DcbState::buffers);
  if (pfc && pfc->delay == 0) {
    plan.lack({Setting::kCableLength, Setting::kBuffers},
              unsupported("this firmware does not let the driver manage its buffers"));
  } else if (!pfc || !buffers) {
    plan.lack({Setting::kCableLength, Setting::kBuffers}, pfc ? buffers.error() : pfc.error());
  } else {
    add_cable_length(*pfc, steps.pfc, plan);
    if (plan_buffers(buffer_change_of(port, link, plan.desired()), steps.pfc, chain, plan)) {
      steps.pfc.reset();
    }
  }
  chain.then(steps.pfc);
  chain.then(steps.pause_on);
}

}  // namespace rdma_qos
