#include "drivers/bnxt/knobs.hpp"
#include "rdma_qos/drivers/common/app_table.hpp"

// `apply` sends only what was written since the last one. Without service profiles it also clears
// the firmware's DSCP map, and enters the RoCE or CNP pair again only if its files were written.

namespace rdma_qos {
namespace {

std::uint64_t final_value(const std::vector<Knob>& knobs, std::string_view name) {
  const auto knob = std::ranges::find(knobs, name, &Knob::name);
  return knob != knobs.end() ? knob->desired.value_or(knob->actual) : 0;
}

/// `kind` is "roce" or "cnp".
AppEntry entry_of_knobs(const std::vector<Knob>& knobs, const std::string& kind) {
  return {AppEntry::Selector::kDscp, static_cast<std::uint16_t>(final_value(knobs, kind + "_dscp")),
          static_cast<std::uint8_t>(final_value(knobs, kind + "_prio"))};
}

}  // namespace

void plan_staged_writes(Step step, const std::vector<Knob>& knobs, const KnobDirectory& directory,
                        const std::optional<std::vector<AppEntry>>& table, StepChain& chain) {
  std::vector<FileWrite>& writes = std::get<WriteFiles>(step.action).writes;
  const auto write = [&](const std::string& name, std::uint64_t value) {
    writes.push_back({directory.path + "/" + name, in_hex(value)});
  };
  step.is_staged = true;
  // A value that reads right may never have reached the firmware.
  for (const Knob& knob : knobs) {
    const bool follows_table =
        !table && (knob.name.starts_with("roce_") || knob.name.starts_with("cnp_"));
    if (knob.desired && (!follows_table || (knob.differs() && knob.name.ends_with("_dscp")))) {
      write(knob.name, *knob.desired);
    }
  }
  if (!table) {
    write("apply", 1);
    chain.then(std::move(step));
    return;
  }

  const AppEntry roce = entry_of_knobs(knobs, "roce");
  const bool roce_is_listed = contains(*table, roce);
  const auto apply_with_ecn = [&](std::uint64_t ecn) {
    write("ecn_enable", ecn);
    if (roce_is_listed) {
      write("roce_dscp", roce.protocol);
    }
    write("apply", 1);
  };
  const auto is_written = [&](const std::string& kind) {
    return std::ranges::any_of(
        knobs, [&](const Knob& knob) { return knob.desired && knob.name.starts_with(kind); });
  };
  const std::uint64_t ecn = final_value(knobs, "ecn_enable");
  // The CNP marking is taken only while ECN is on, and a second round clears pairs that are
  // unlisted.
  if ((is_written("cnp_") && (ecn == 0 || !contains(*table, entry_of_knobs(knobs, "cnp")))) ||
      (is_written("roce_") && !roce_is_listed)) {
    apply_with_ecn(is_written("cnp_") ? 1 : ecn);
  }
  apply_with_ecn(ecn);

  TableChange others{.serves = step.serves, .from_scratch = true};
  std::ranges::copy_if(*table, std::back_inserter(others.listed), [&](const AppEntry& entry) {
    return entry.selector == AppEntry::Selector::kDscp && entry != roce;
  });
  others.wanted = others.listed;
  step.table_if_refused = table->empty() ? AppTableState::kValid : AppTableState::kNeedsRewrite;
  step.makes_table_valid = others.listed.empty();
  chain.then(std::move(step));
  chain.then(delete_stale_step(others));
  chain.then(add_lacking_step(others));
}

}  // namespace rdma_qos
