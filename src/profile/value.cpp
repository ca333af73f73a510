#include "profile/value.hpp"

namespace rdma_qos::profile_detail {

void Value::add(std::string key, Value child) {
  keys.push_back(std::move(key));
  children.push_back(std::move(child));
}

Value number_value(std::uint64_t number) {
  return {.kind = Value::Kind::kNumber, .number = number};
}

Value boolean_value(bool value) {
  return {.kind = Value::Kind::kBoolean, .number = value ? 1U : 0U};
}

Value keyword_value(std::string keyword) {
  return {.kind = Value::Kind::kKeyword, .text = std::move(keyword)};
}

Value text_value(std::string text) {
  return {.kind = Value::Kind::kText, .text = std::move(text)};
}

Value list_value(std::vector<Value> items) {
  return {.kind = Value::Kind::kList, .children = std::move(items)};
}

Value show_priorities(PrioritySet priorities) {
  Value list = list_value({});
  for (const Priority priority : priorities.members()) {
    list.children.push_back(number_value(priority.value()));
  }
  return list;
}

}  // namespace rdma_qos::profile_detail
