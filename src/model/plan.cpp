#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

const Row* find_row(const std::vector<Row>& rows, Setting setting) {
  for (const Row& row : rows) {
    if (row.setting == setting) {
      return &row;
    }
  }
  return nullptr;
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
