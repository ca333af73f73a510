#include "rdma_qos/drivers/common/plan_builder.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rdma_qos {

bool PlanBuilder::add_row(Setting setting, Value desired, Value actual, bool matches) {
  const bool on_rdma_device = scope_of(setting) == Scope::kRdmaDevice && nic().rdma;
  plan_.rows.push_back({.setting = setting,
                        .target = on_rdma_device ? nic().rdma->device : nic().name(),
                        .desired = std::move(desired),
                        .actual = std::move(actual),
                        .condition = {matches ? Status::kOk : Status::kDrift}});
  if (on_rdma_device && !member_.rdma_conflict.empty()) {
    refuse(setting, member_.rdma_conflict, "put the ports of one RDMA device in one group");
    return false;
  }
  return !matches;
}

void PlanBuilder::add_unread_row(Setting setting, Value desired, const ReadError& gap) {
  add_row(setting, std::move(desired), {}, true);
  Row& added = plan_.rows.back();
  added.condition = gap.condition;
  if (added.status() == Status::kUnsupported) {
    added.counts = targets().required.contains(setting) && !gap.excused;
    if (added.counts && added.condition.remedy.empty()) {
      added.condition.remedy = "to do without it, list it under the group's optional";
    }
  } else if (added.status() == Status::kUnreadable) {
    added.counts = !targets().optional.contains(setting) && !gap.excused;
  }
  if (gap.awaited) {
    plan_.awaited.push_back(*gap.awaited);
  }
  plan_.worth_rereading = plan_.worth_rereading || gap.transient;
  plan_.stale = plan_.stale || gap.stale;
}

Row* PlanBuilder::row(Setting setting) {
  const auto found = std::find_if(plan_.rows.begin(), plan_.rows.end(),
                                  [&](const Row& row) { return row.setting == setting; });
  return found == plan_.rows.end() ? nullptr : &*found;
}

bool PlanBuilder::drifted(Setting setting) {
  const Row* const found = row(setting);
  return found != nullptr && found->status() == Status::kDrift;
}

bool PlanBuilder::has_changed(Setting setting) {
  const Row* const found = row(setting);
  const auto last = prior_.last_values.find(setting);
  return found != nullptr && is_known(found->actual) && last != prior_.last_values.end() &&
         last->second != to_string(found->actual);
}

void PlanBuilder::add_difference(Setting setting, const std::string& reason) {
  if (Row* const found = row(setting); found != nullptr && found->status() == Status::kOk) {
    found->condition = {Status::kDrift, reason, ""};
  }
}

void PlanBuilder::mark_unverified(Setting setting, const std::string& reason) {
  if (Row* const found = row(setting); found != nullptr && found->status() == Status::kOk) {
    found->actual = {};
  }
  add_difference(setting, reason);
}

void PlanBuilder::hold(const SettingSet& settings, const Condition& condition) {
  for (const Setting setting : settings) {
    if (drifted(setting)) {
      row(setting)->condition = condition;
    }
  }
}

void PlanBuilder::mark_from_driver(Setting setting) {
  if (Row* const found = row(setting)) {
    found->from_driver = true;
  }
}

void PlanBuilder::refuse(Setting setting, std::string reason, std::string remedy) {
  if (Row* const found = row(setting)) {
    found->condition = {Status::kFailed, std::move(reason), std::move(remedy)};
  }
}

std::size_t PlanBuilder::add_step(Step step) {
  plan_.steps.push_back(std::move(step));
  return plan_.steps.size() - 1;
}

void PlanBuilder::add_write(Setting setting, const std::string& path, const std::string& text) {
  add_step({.description =
                fmt::format("set {} to {}", name_of(setting), to_string(row(setting)->desired)),
            .action = WriteFiles{{{path, text}}},
            .serves = {setting}});
}

void PlanBuilder::add_other_owner(std::string name, std::string remedy) {
  plan_.other_owners.push_back({Status::kContested, std::move(name), std::move(remedy)});
}

void StepChain::then(std::optional<Step> step) {
  if (step) {
    step->needs = last_;
    last_ = {plan_.add_step(std::move(*step))};
  }
}

Plan PlanBuilder::take() {
  if (closing_step_) {
    for (std::size_t index = 0; index < plan_.steps.size(); ++index) {
      closing_step_->needs.push_back(index);
    }
    add_step(*closing_step_);
  }
  std::sort(plan_.rows.begin(), plan_.rows.end(),
            [](const Row& left, const Row& right) { return left.setting < right.setting; });
  return std::move(plan_);
}

}  // namespace rdma_qos
