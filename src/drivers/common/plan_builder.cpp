#include "rdma_qos/drivers/common/plan_builder.hpp"

#include <fmt/format.h>

namespace rdma_qos {

bool PlanBuilder::add_row(Setting setting, const Value& desired, const Reading<Value>& actual,
                          const Matches& matches) {
  compared_.insert(setting);
  if (!is_known(desired)) {
    if (actual) {
      plan_.unmanaged[setting] = *actual;
    } else if (actual.error().condition.status != Status::kUnsupported && !actual.error().excused) {
      plan_.unread[setting] = actual.error().condition;
    }
    return false;
  }
  const bool on_rdma_device = info_of(setting).scope == Scope::kRdmaDevice && nic().rdma;
  const std::string target = on_rdma_device ? nic().rdma.value().device : nic().name();
  Row& added = plan_.rows.emplace_back(Row{setting, target, desired, actual.value_or({})});
  if (!actual) {
    explain(added, actual.error());
  } else if (on_rdma_device && !member_.rdma_conflict.empty()) {
    refuse(setting, member_.rdma_conflict, "put the ports of one RDMA device in one group");
  } else if (matches ? !matches() : *actual != desired) {
    added.condition.status = Status::kDrift;
  }
  return added.status() == Status::kDrift;
}

void PlanBuilder::lack(const SettingSet& settings, const ReadError& error) {
  for (const Setting setting : settings) {
    if (!compared_.contains(setting)) {
      compare<Value>(setting, error);
    }
  }
}

void PlanBuilder::explain(Row& row, const ReadError& error) {
  row.condition = error.condition;
  if (row.status() == Status::kUnsupported) {
    row.counts = desired().required.contains(row.setting) && !error.excused;
    if (row.counts && row.condition.remedy.empty()) {
      row.condition.remedy = "to do without it, list it under the group's optional";
    }
  } else if (row.status() == Status::kUnreadable) {
    row.counts = !desired().optional.contains(row.setting) && !error.excused;
  }
  if (error.awaited) {
    plan_.awaited.push_back(*error.awaited);
  }
  plan_.worth_rereading = plan_.worth_rereading || error.transient;
  plan_.stale = plan_.stale || error.stale;
}

Row* PlanBuilder::row(Setting setting) {
  const auto found = std::ranges::find(plan_.rows, setting, &Row::setting);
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

void PlanBuilder::mark_source(Setting setting, Source source) {
  if (Row* const found = row(setting)) {
    found->source = source;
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

void PlanBuilder::add_write(Setting setting, const FileWrite& write, const std::string& configfs) {
  add_step({.description =
                fmt::format("set {} to {}", name_of(setting), to_string(row(setting)->desired)),
            .action = WriteFiles{{write}, configfs},
            .serves = {setting}});
}

void StepChain::then(std::optional<Step> step) {
  if (step) {
    step->needs = last_;
    last_ = {plan_.add_step(std::move(*step))};
  }
}

Result<std::vector<std::uint64_t>> read_numbers(const ReadContext& context,
                                                const std::vector<std::string>& paths,
                                                const std::string& configfs_directory) {
  std::vector<std::uint64_t> numbers;
  const Result<> done =
      context.kernel.within_configfs(paths.empty() ? "" : configfs_directory, [&]() -> Result<> {
        numbers.clear();
        for (const std::string& path : paths) {
          const Result<std::uint64_t> number =
              context.ask([&] { return context.kernel.read_number(path); });
          if (!number) {
            return number.error();
          }
          numbers.push_back(*number);
        }
        return {};
      });
  return done.with_value(numbers);
}

void plan_setting_file(const ReadContext& context, Setting setting, const std::string& path,
                       PlanBuilder& plan) {
  if (context.wants(setting) &&
      plan.compare(setting, setting_reading(setting, context.read_number(path)))) {
    const std::uint64_t number = number_of_value(setting, plan.desired().value(setting)).value();
    plan.add_write(setting, {path, std::to_string(number)});
  }
}

Plan PlanBuilder::take() {
  for (const auto& [setting, value] : desired().values) {
    lack({setting}, unsupported("this driver has no such setting"));
  }
  if (closing_step_) {
    for (std::size_t index = 0; index < plan_.steps.size(); ++index) {
      closing_step_->needs.push_back(index);
    }
    add_step(*closing_step_);
  }
  std::ranges::sort(plan_.rows, {}, &Row::setting);
  return std::move(plan_);
}

}  // namespace rdma_qos
