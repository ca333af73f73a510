#include "daemon/event_loop.hpp"

#include <systemd/sd-event.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <stdexcept>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/base/signals.hpp"

namespace rdma_qos {
namespace {

/// The default would let the timer come 250 ms late.
constexpr std::uint64_t kTimerAccuracyMicroseconds = 1;

}  // namespace

EventLoop::EventLoop() {
  sd_event* event = nullptr;
  require(sd_event_new(&event), "creating the event loop");
  event_.reset(event);
  require(sd_event_set_watchdog(event, 1), "starting the watchdog");
}

int EventLoop::dispatch(void* handler) {
  Handler& self = *static_cast<Handler*>(handler);
  try {
    self.callback();
  } catch (...) {
    self.loop->failure_ = std::current_exception();
    self.loop->stop();
  }
  return 0;
}

sd_event_source* EventLoop::add_source(Callback callback, std::string_view operation,
                                       const std::function<int(sd_event_source**, void*)>& add) {
  Handler& handler = handlers_.emplace_back(Handler{this, std::move(callback)});
  sd_event_source* source = nullptr;
  require(add(&source, &handler), operation);
  handler.source.reset(source);
  return source;
}

void EventLoop::on_readable(int descriptor, Callback callback) {
  const auto on_ready = [](auto*, int, std::uint32_t, void* data) { return dispatch(data); };
  add_source(std::move(callback), "watching a socket", [&](auto* source, void* data) {
    return sd_event_add_io(event_.get(), source, descriptor, EPOLLIN, on_ready, data);
  });
}

void EventLoop::on_signal(int signal, Callback callback) {
  block_signals({signal});
  const auto on_raised = [](auto*, const signalfd_siginfo*, void* data) { return dispatch(data); };
  add_source(std::move(callback), "watching a signal", [&](auto* source, void* data) {
    return sd_event_add_signal(event_.get(), source, signal, on_raised, data);
  });
}

void EventLoop::on_timer(Callback callback) {
  const auto on_due = [](auto*, std::uint64_t, void* data) { return dispatch(data); };
  timer_ = add_source(std::move(callback), "creating a timer", [&](auto* source, void* data) {
    return sd_event_add_time(event_.get(), source, CLOCK_MONOTONIC, 0, kTimerAccuracyMicroseconds,
                             on_due, data);
  });
}

void EventLoop::set_timer(Time time) {
  const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(time.time_since_epoch());
  require(sd_event_source_set_time(timer_, static_cast<std::uint64_t>(microseconds.count())),
          "setting a timer");
  require(sd_event_source_set_enabled(timer_, SD_EVENT_ONESHOT), "setting a timer");
}

void EventLoop::run() {
  require(sd_event_loop(event_.get()), "running the event loop");
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

}  // namespace rdma_qos
