#include "rdma_qos/drivers/common/dcqcn.hpp"

#include <cerrno>

#include "rdma_qos/base/files.hpp"

namespace rdma_qos {
namespace {

struct WantedParameter {
  DcqcnParameter parameter;
  std::uint64_t value;
};

std::vector<WantedParameter> wanted_parameters(const Nic& nic, const Targets& targets) {
  const std::string_view key = driver_for(nic).dcqcn_key;
  const auto values = targets.dcqcn.find(std::string(key));
  std::vector<WantedParameter> wanted;
  for (const DcqcnParameter& parameter : dcqcn_parameters(key)) {
    if (values != targets.dcqcn.end() && values->second.contains(std::string(parameter.name))) {
      wanted.push_back({parameter, values->second.at(std::string(parameter.name))});
    }
  }
  return wanted;
}

/// Not every release of a driver has every parameter.
Reading<DcqcnValues> read_offered_parameters(const ReadContext& context, const DcqcnFiles& files) {
  DcqcnValues values;
  for (const DcqcnParameter& parameter : dcqcn_parameters(driver_for(context.nic).dcqcn_key)) {
    const auto number =
        read_numbers(context.kernel, {files.path_of(parameter)}, files.configfs_directory);
    if (number) {
      values.emplace(parameter.name, number->front());
    } else if (!number.failed_with(ENOENT)) {
      return read_error_of(number.error());
    }
  }
  return values;
}

}  // namespace

Result<std::vector<std::uint64_t>> read_numbers(Kernel& kernel,
                                                const std::vector<std::string>& paths,
                                                const std::string& configfs_directory) {
  std::vector<std::uint64_t> numbers;
  const auto read_all = [&]() -> Result<> {
    numbers.clear();
    for (const std::string& path : paths) {
      const Result<std::uint64_t> number = read_number(path);
      if (!number) {
        return number.error();
      }
      numbers.push_back(*number);
    }
    return {};
  };
  const Result<> done = paths.empty() || configfs_directory.empty()
                            ? read_all()
                            : kernel.configfs.within(configfs_directory, read_all);
  if (!done) {
    return done.error();
  }
  return numbers;
}

Reading<DcqcnValues> read_dcqcn(const ReadContext& context, const DcqcnFiles& files) {
  const std::vector<WantedParameter> wanted = wanted_parameters(context.nic, context.targets);
  if (wanted.empty()) {
    return context.depth == Depth::kEveryParameter ? read_offered_parameters(context, files)
                                                   : ReadError{};
  }
  std::vector<std::string> paths;
  paths.reserve(wanted.size());
  for (const WantedParameter& entry : wanted) {
    paths.push_back(files.path_of(entry.parameter));
  }
  const Result<std::vector<std::uint64_t>> numbers =
      read_numbers(context.kernel, paths, files.configfs_directory);
  if (!numbers) {
    return numbers.failed_with(ENOENT) ? unsupported(numbers.error().message)
                                       : read_error_of(numbers.error());
  }
  DcqcnValues values;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    values.emplace(wanted[index].parameter.name, (*numbers)[index]);
  }
  return values;
}

std::vector<std::pair<std::string, std::uint64_t>> compare_dcqcn(const Reading<DcqcnValues>& actual,
                                                                 const DcqcnFiles& files,
                                                                 PlanBuilder& plan) {
  const std::vector<WantedParameter> wanted = wanted_parameters(plan.nic(), plan.targets());
  DcqcnValues desired;
  for (const auto& [parameter, value] : wanted) {
    desired.emplace(parameter.name, value);
  }
  std::vector<std::pair<std::string, std::uint64_t>> wrong;
  if (plan.compare(Setting::kDcqcn, wanted.empty() ? std::nullopt : std::optional(desired),
                   actual)) {
    for (const auto& [parameter, value] : wanted) {
      if (actual->at(std::string(parameter.name)) != value) {
        wrong.emplace_back(files.path_of(parameter), value);
      }
    }
  }
  return wrong;
}

void plan_dcqcn(const Reading<DcqcnValues>& actual, const DcqcnFiles& files, PlanBuilder& plan) {
  WriteFiles action{.configfs_directory = files.configfs_directory};
  for (const auto& [path, value] : compare_dcqcn(actual, files, plan)) {
    action.writes.push_back({path, std::to_string(value)});
  }
  if (!action.writes.empty()) {
    plan.add_step({.description = "set dcqcn to " + to_string(plan.row(Setting::kDcqcn)->desired),
                   .action = action,
                   .serves = {Setting::kDcqcn}});
  }
}

}  // namespace rdma_qos
