#pragma once

#include <sys/types.h>

#include <string>

#include "support/process.hpp"

// rdma-qosd.service, as it is installed.
namespace lab::unit {

// `verb` is like "reload" or "enable --now".
Outcome systemctl(const std::string& verb);

// Returns once the daemon is ready, which it is when it has applied the profile to the NICs that
// are there.
void start();
void start_without_waiting();

std::string active_state();
std::string status_text();
pid_t main_pid();  // 0 if there is none

}  // namespace lab::unit
