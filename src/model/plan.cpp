#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

const Row* find_row(const std::vector<Row>& rows, Setting setting) {
  const auto found = std::ranges::find(rows, setting, &Row::setting);
  return found != rows.end() ? &*found : nullptr;
}

std::string describe(const Row& row) {
  return is_known(row.actual) ? fmt::format("{} is {}, should be {}", name_of(row.setting),
                                            to_string(row.actual), to_string(row.desired))
                              : std::string(name_of(row.setting));
}

std::string_view name_of(Status status) {
  switch (status) {
    case Status::kUnmanaged:
      return "unmanaged";
    case Status::kOk:
      return "ok";
    case Status::kUnreadable:
      return "unreadable";
    case Status::kUnsupported:
      return "unsupported";
    case Status::kPending:
      return "pending";
    case Status::kDrift:
      return "drift";
    case Status::kContested:
      return "contested";
    case Status::kFailed:
      return "failed";
    case Status::kMissing:
      return "missing";
  }
  return {};
}

}  // namespace rdma_qos
