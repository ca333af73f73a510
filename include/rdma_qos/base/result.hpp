#pragma once

#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

namespace rdma_qos {

struct Error {
  /// An errno value.
  int code = 0;
  std::string message;

  bool operator==(const Error&) const = default;
};

/// An error that reads "<operation>: <the system's text for code>".
inline Error system_error(int code, std::string_view operation) {
  return {code, std::string(operation) + ": " + std::strerror(code)};
}

/// A value, or the reason why there is none.
template <typename T = std::monostate, typename E = Error>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : state_(std::move(value)) {}  // NOLINT(google-explicit-constructor)
  Result(E error) : state_(std::move(error)) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return state_.index() == 0; }
  const T& operator*() const { return std::get<0>(state_); }
  T& operator*() { return std::get<0>(state_); }
  const T* operator->() const { return &**this; }
  T* operator->() { return &**this; }
  const E& error() const { return std::get<1>(state_); }
  T value_or(const T& otherwise) const { return *this ? **this : otherwise; }

  /// `convert` of the value, or the same error.
  template <typename Convert>
  auto transform(Convert convert) const {
    using Converted = Result<std::decay_t<std::invoke_result_t<Convert, const T&>>, E>;
    return *this ? Converted(std::invoke(convert, **this)) : Converted(error());
  }

  /// `value` in place of this one's, or the same error.
  template <typename Other>
  Result<Other, E> with_value(Other value) const {
    return *this ? Result<Other, E>(std::move(value)) : Result<Other, E>(error());
  }

  bool failed_with(int code) const { return !*this && error().code == code; }
  bool operator==(const Result&) const = default;

 private:
  std::variant<T, E> state_;
};

/// For a call of libsystemd, which returns a negative errno, that a process cannot run without.
inline void require(int result, std::string_view operation) {
  if (result < 0) {
    throw std::runtime_error(system_error(-result, operation).message);
  }
}

/// For what a process cannot start without.
template <typename T>
T value_or_throw(Result<T> result) {
  if (!result) {
    throw std::runtime_error(result.error().message);
  }
  return std::move(*result);
}

}  // namespace rdma_qos
