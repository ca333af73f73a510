#include "rdma_qos/model/plan.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

std::string_view name_of(Source source) {
  return name_among<Source::kFirmware>(source, "", "driver", "firmware");
}

const Row* find_row(const std::vector<Row>& rows, Setting setting) {
  const auto found = std::ranges::find(rows, setting, &Row::setting);
  return found != rows.end() ? &*found : nullptr;
}

std::string describe(const Row& row) {
  return is_known(row.actual) ? fmt::format("{} is {}, should be {}", name_of(row.setting),
                                            in_words(row.actual), in_words(row.desired))
                              : std::string(name_of(row.setting));
}

std::string describe(const Step& step) {
  return step.description + (step.may_interrupt ? " (may interrupt traffic)" : "");
}

std::string_view name_of(Status status) {
  return name_among<Status::kMissing>(status, "unmanaged", "ok", "unreadable", "unsupported",
                                      "pending", "drift", "contested", "failed", "missing");
}

}  // namespace rdma_qos
