#include "rdma_qos/drivers/common/dcqcn.hpp"

#include <cerrno>

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

/// Those that are `wanted`, or else at the greatest depth all that this release of the driver has.
Reading<DcqcnValues> read_parameters(const ReadContext& context, const DcqcnFiles& files,
                                     const DcqcnValues& wanted) {
  if (wanted.empty() && context.depth != Depth::kEveryParameter) {
    return ReadError{};
  }
  DcqcnValues values;
  const Result<> done = context.kernel.within_configfs(files.configfs_directory, [&]() -> Result<> {
    for (const DcqcnParameter& parameter : driver_for(context.nic).dcqcn.parameters) {
      const std::string name(parameter.name);
      if (!wanted.empty() && !wanted.contains(name)) {
        continue;
      }
      if (const Result<std::uint64_t> number =
              context.ask([&] { return context.kernel.read_number(files.path_of(parameter)); })) {
        values[name] = *number;
      } else if (!wanted.empty() || !number.failed_with(ENOENT)) {
        return number.error();
      }
    }
    return {};
  });
  return done.failed_with(ENOENT) ? unsupported(done.error().message)
                                  : reading_of(context.kernel, done.with_value(values));
}

}  // namespace

std::vector<std::pair<std::string, std::uint64_t>> compare_dcqcn(const ReadContext& context,
                                                                 const DcqcnFiles& files,
                                                                 PlanBuilder& plan) {
  const DcqcnValues wanted =
      plan.desired().get<DcqcnValues>(Setting::kDcqcn).value_or(DcqcnValues());
  const Reading<DcqcnValues> actual = read_parameters(context, files, wanted);
  std::vector<std::pair<std::string, std::uint64_t>> wrong;
  if (plan.compare(Setting::kDcqcn, actual) || (files.is_staged && actual)) {
    for (const DcqcnParameter& parameter : driver_for(context.nic).dcqcn.parameters) {
      if (const std::string name(parameter.name);
          wanted.contains(name) && (files.is_staged || actual->at(name) != wanted.at(name))) {
        wrong.emplace_back(files.path_of(parameter), wanted.at(name));
      }
    }
  }
  return wrong;
}

void plan_dcqcn(const ReadContext& context, const DcqcnFiles& files, PlanBuilder& plan) {
  WriteFiles action{.configfs_directory = files.configfs_directory};
  for (const auto& [path, value] : compare_dcqcn(context, files, plan)) {
    action.writes.push_back({path, std::to_string(value)});
  }
  if (!action.writes.empty()) {
    plan.add_step({.description = "set dcqcn to " + to_string(plan.row(Setting::kDcqcn)->desired),
                   .action = action,
                   .serves = {Setting::kDcqcn}});
  }
}

}  // namespace rdma_qos
