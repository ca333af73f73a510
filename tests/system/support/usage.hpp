#pragma once

#include <sys/types.h>
#include <string>

namespace lab {

// What a running process has cost so far, from /proc.
struct Usage {
  double cpu_ms = 0;
  long sleeps = 0;
  long resident_kib = 0;
  long peak_kib = 0;
  // The part of what is resident that no file backs: the heap and the stack.
  long own_kib = 0;
};

Usage usage_of(pid_t pid);

// How many processes and threads a command starts, as strace sees it.
long tasks_started_by(const std::string& command);

// Creates so many veth pairs, raises them, and then removes them.
void churn_veths(int pairs);

}  // namespace lab
